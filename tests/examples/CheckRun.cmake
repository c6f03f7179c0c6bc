# Script behind demo_add_run: runs COMMAND and checks it against EXPECT and FAILS.

unset(ENV{DISPLAY})
unset(ENV{WAYLAND_DISPLAY})
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE output
    ERROR_VARIABLE errors)
message("${output}${errors}")

if(FAILS)
    if(NOT status STREQUAL "1")
        message(FATAL_ERROR "The exit status should be 1, and is: ${status}")
    endif()
    # A driver may have printed before it.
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
