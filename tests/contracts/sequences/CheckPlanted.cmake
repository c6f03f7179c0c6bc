# Runs PROGRAM with a planted error, and then by the command that it gives for a replay. Both must
# fail, on the planted word alone.

function(expect_caught out_replay)
    execute_process(COMMAND ${PROGRAM} ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output)
    string(REGEX MATCH "planted an error at ([^\n]+)" planted "${output}")
    string(FIND "${output}" "\nwrong: ${CMAKE_MATCH_1} is " reported_at)
    if(NOT status EQUAL 1 OR NOT planted OR reported_at EQUAL -1
            OR NOT output MATCHES "\n[0-9]+ calls, 1 wrong\n")
        message(FATAL_ERROR "The planted error was not caught (status ${status}):\n${output}")
    endif()
    string(REGEX MATCH "\nreplay: [^\n]* (--seed [^\n]+)" replay "${output}")
    separate_arguments(arguments UNIX_COMMAND "${CMAKE_MATCH_1}")
    set(${out_replay} ${arguments} PARENT_SCOPE)
endfunction()

expect_caught(replay --plant --calls 200 --variants 1 --skip ${SKIP})
expect_caught(second_replay ${replay})
if(NOT replay STREQUAL second_replay)
    message(FATAL_ERROR "The replay with \"${replay}\" failed elsewhere: \"${second_replay}\"")
endif()
