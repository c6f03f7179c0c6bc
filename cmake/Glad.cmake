# GL loaders, generated at build time by glad 2. The source archive needs no glad for the library,
# since it holds those loaders ready made, in loaders/: see SourceArchive.cmake.

function(gpuprim_find_glad)
    # The program, not the Python module: the first Python on the path may be unable to import it.
    find_program(GPUPRIM_GLAD glad DOC "The glad 2 generator")
    if(NOT EXISTS "${GPUPRIM_GLAD}")
        message(FATAL_ERROR "libgpuprim needs the program glad, version 2, to generate a GL loader. "
            "Install it (apt install python3-glad, or pip install glad2), or set GPUPRIM_GLAD to "
            "its path. The source archive needs it only for the tests, examples and benchmark.")
    endif()
endfunction()

# gpuprim_add_glad(TARGET API gl:core=4.3[,gles2=3.2] [MX] [OBJECT] [EXTENSIONS NAME...])
# Adds a static or object library whose users can include <glad/gl.h> or <glad/egl.h>. Several APIs
# are merged into the files of the first.
function(gpuprim_add_glad target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "MX;OBJECT" "API" "EXTENSIONS")
    list(JOIN arg_EXTENSIONS "," extensions)
    # --reproducible uses the specification that comes with glad, so the build needs no network.
    set(arguments --quiet --reproducible --merge --api=${arg_API} --extensions=${extensions} c)
    if(arg_MX)
        list(APPEND arguments --mx)
    endif()

    # A ready-made loader is named after its arguments too, so that a stale one is never taken.
    string(MD5 hash "${arguments}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(ready_made loaders/${target}-${hash})
    set_property(GLOBAL APPEND PROPERTY gpuprim_loaders ${ready_made})
    set_property(GLOBAL PROPERTY gpuprim_${ready_made} ${arguments})

    string(REGEX MATCH "^[a-z]+" api ${arg_API})
    set(files src/${api}.c include/glad/${api}.h)
    get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../${ready_made} ABSOLUTE)
    if(EXISTS ${root})
        list(TRANSFORM files PREPEND ${root}/)
    else()
        gpuprim_find_glad()
        set(root ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
        list(TRANSFORM files PREPEND ${root}/)
        file(MAKE_DIRECTORY ${root}/include)
        add_custom_command(OUTPUT ${files}
            COMMAND ${GPUPRIM_GLAD} --out-path=${root} ${arguments}
            COMMENT "Generating ${target} with glad, which must be version 2"
            VERBATIM)
    endif()

    if(arg_OBJECT)
        add_library(${target} OBJECT EXCLUDE_FROM_ALL ${files})
    else()
        add_library(${target} STATIC EXCLUDE_FROM_ALL ${files})
    endif()
    target_include_directories(${target} SYSTEM PUBLIC ${root}/include)
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "" EXPORT_COMPILE_COMMANDS OFF
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()
