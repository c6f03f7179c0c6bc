# GL loaders, generated at build time by glad 2.

# The program, not the Python module: the first Python on the path may be unable to import it.
find_program(GPUPRIM_GLAD glad DOC "The glad 2 generator")
if(GPUPRIM_GLAD)
    execute_process(COMMAND ${GPUPRIM_GLAD} --help OUTPUT_VARIABLE glad_help ERROR_QUIET)
endif()
# Not every release knows --version, but only version 2 has this option.
if(NOT glad_help MATCHES "--merge")
    message(FATAL_ERROR "libgpuprim needs the program glad, version 2, to generate its GL loader. "
        "Install it (apt install python3-glad, or pip install glad2), or set GPUPRIM_GLAD to its "
        "path.")
endif()

# gpuprim_add_glad(TARGET API gl:core=4.3 [MX] [OBJECT] [EXTENSIONS NAME...])
# Adds a static or object library whose users can include <glad/gl.h> or <glad/egl.h>.
function(gpuprim_add_glad target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "MX;OBJECT" "API" "EXTENSIONS")
    string(REGEX MATCH "^[a-z]+" api ${arg_API})
    list(JOIN arg_EXTENSIONS "," extensions)
    set(root ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
    set(outputs ${root}/src/${api}.c ${root}/include/glad/${api}.h)

    # --reproducible uses the specification that comes with glad, so the build needs no network.
    add_custom_command(OUTPUT ${outputs}
        COMMAND ${GPUPRIM_GLAD} --quiet --reproducible --merge --api=${arg_API}
            --extensions=${extensions} --out-path=${root} c $<$<BOOL:${arg_MX}>:--mx>
        COMMENT "Generating ${target}"
        COMMAND_EXPAND_LISTS VERBATIM)

    if(arg_OBJECT)
        add_library(${target} OBJECT EXCLUDE_FROM_ALL ${outputs})
    else()
        add_library(${target} STATIC EXCLUDE_FROM_ALL ${outputs})
    endif()
    file(MAKE_DIRECTORY ${root}/include)
    target_include_directories(${target} SYSTEM PUBLIC ${root}/include)
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "" EXPORT_COMPILE_COMMANDS OFF
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()
