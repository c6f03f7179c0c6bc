add_library(gpuprim_demo STATIC
    camera.c check.c demo.c import.c import_faces.c import_files.c import_scene.c import_text.c
    knot.c load_cloud.c load_mesh.c model.c origin.c program.c report.c shaders.c window.c)
target_include_directories(gpuprim_demo PUBLIC .)
target_link_libraries(gpuprim_demo PUBLIC gpuprim gpuprim_glad_host gpuprim_input
    PkgConfig::assimp PkgConfig::cglm PkgConfig::glfw PkgConfig::stb m)
if(GPUPRIM_BUILD_HEADLESS)
    target_sources(gpuprim_demo PRIVATE offscreen_headless.c)
    target_link_libraries(gpuprim_demo PRIVATE gpuprim_headless)
else()
    target_sources(gpuprim_demo PRIVATE offscreen_window.c)
endif()

# demo_add_library(TARGET SOURCE...)
# Sources of a demo and the shaders of its folder, for its program and its tests to share.
function(demo_add_library target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PUBLIC .)
    target_link_libraries(${target} PUBLIC gpuprim_demo)
    set(patterns "")
    foreach(extension comp vert frag glsl)
        list(APPEND patterns *.${extension} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.${extension})
    endforeach()
    file(GLOB shaders CONFIGURE_DEPENDS ${patterns})
    gpuprim_embed(${target} HEADER shaders.h TYPE demo_shader_file TABLE demo_shader_files
        ROOT .. FILES ${shaders})
endfunction()

# demo_add(NAME SOURCE... [LIBRARY TARGET])
# The program NAME, with the shaders of its folder or those of a demo_add_library.
function(demo_add name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY" "")
    if(NOT arg_LIBRARY)
        set(arg_LIBRARY gpuprim_${name}_shaders)
        demo_add_library(${arg_LIBRARY})
    endif()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARY})
endfunction()

# demo_add_run(NAME DEMO [CASE WORD] [ARGS ARGUMENT...] EXPECT REGEX [FAILS])
# A test that runs DEMO with no display. It must succeed and print a match or, with FAILS,
# exit with status 1 after one line of error that matches.
function(demo_add_run)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FAILS" "NAME;CASE;EXPECT" "ARGS")
    if(NOT GPUPRIM_BUILD_TESTS)
        return()
    endif()
    if(NOT arg_CASE)
        get_property(earlier_tests DIRECTORY PROPERTY TESTS)
        list(LENGTH earlier_tests arg_CASE)
    endif()
    add_test(NAME demo.${arg_NAME}.${arg_CASE}
        COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:${arg_NAME}>;${arg_ARGS}"
            "-DEXPECT=${arg_EXPECT}" -DFAILS=${arg_FAILS}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckRun.cmake)
endfunction()

# demo_add_test(NAME LIBRARY TARGET)
# The test program test_NAME, from tests/examples/test_NAME.c and a demo_add_library.
function(demo_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY" "")
    if(GPUPRIM_BUILD_TESTS)
        gpuprim_add_test(${name} ${PROJECT_SOURCE_DIR}/tests/examples/test_${name}.c)
        target_link_libraries(test_${name} PRIVATE ${arg_LIBRARY})
    endif()
endfunction()

demo_add_test(point_files LIBRARY gpuprim_input)
demo_add_test(models LIBRARY gpuprim_demo)
