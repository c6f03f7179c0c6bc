# The script behind demo_add_run. It runs COMMAND in a temporary folder, and checks the run against
# EXPECT and FAILS. The run may leave one file there: a picture, which CHECK_PICTURE judges as
# PICTURE.

unset(ENV{DISPLAY})
unset(ENV{WAYLAND_DISPLAY})
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${COMMAND} WORKING_DIRECTORY ${folder} RESULT_VARIABLE status
    OUTPUT_VARIABLE output ERROR_VARIABLE errors)
message("${output}${errors}")
file(GLOB files ${folder}/*)
if(PICTURE)
    execute_process(COMMAND ${CHECK_PICTURE} ${PICTURE} ${files} RESULT_VARIABLE picture_status)
endif()
file(REMOVE_RECURSE ${folder})

if(FAILS)
    if(NOT status STREQUAL "1")
        message(FATAL_ERROR "The exit status should be 1, and is: ${status}")
    endif()
    # A driver may have printed lines of its own before the error.
    if(NOT errors MATCHES "(^|\n)(error: [^\n]*)\n$")
        message(FATAL_ERROR "The program should end with one line of error.")
    endif()
    set(output "${CMAKE_MATCH_2}")
elseif(NOT status STREQUAL "0")
    message(FATAL_ERROR "The exit status should be 0, and is: ${status}")
endif()
if(NOT output MATCHES "${EXPECT}")
    message(FATAL_ERROR "The output does not match: ${EXPECT}")
endif()
if(PICTURE AND NOT picture_status STREQUAL "0")
    message(FATAL_ERROR "The run should leave one picture, of ${PICTURE}. It left: ${files}")
elseif(files AND NOT PICTURE)
    message(FATAL_ERROR "The run should leave no file. It left: ${files}")
endif()
