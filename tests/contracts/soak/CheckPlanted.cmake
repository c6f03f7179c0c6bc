# Runs PROGRAM with an error planted in each operation: in a frame that the CPU judges, and in one
# that only the hashes check. Each must be reported once, the first with its operation and frame.

foreach(frame 2 6)
    execute_process(COMMAND ${PROGRAM} ${OPTIONS} --plant ${frame}
        RESULT_VARIABLE status OUTPUT_VARIABLE output)
    string(REGEX MATCH "planted ([0-9]+) errors" planted "${output}")
    set(count ${CMAKE_MATCH_1})
    if(NOT status EQUAL 1 OR NOT planted
            OR NOT output MATCHES "errors\nwrong: reduce in frame ${frame}: "
            OR NOT output MATCHES "\n[0-9]+ calls, ${count} wrong\n")
        message(FATAL_ERROR "The planted errors were not caught (status ${status}):\n${output}")
    endif()
endforeach()
