add_library(gpuprim_demo STATIC
    camera.c check.c demo.c import.c import_faces.c import_files.c import_scene.c import_text.c
    knot.c load_cloud.c load_mesh.c model.c origin.c program.c report.c shaders.c transform.c
    window.c)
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

# demo_add_run(NAME DEMO CASE WORD [ARGS ARGUMENT...] EXPECT REGEX [PICTURE NAME | FAILS])
# A test that runs DEMO with no display, in a temporary folder. DEMO must succeed, print a match,
# and save the picture that tests/examples/check_picture.c describes under that name. With FAILS it
# must exit with status 1, after one line of error that matches.
function(demo_add_run)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FAILS" "NAME;CASE;EXPECT;PICTURE" "ARGS")
    if(GPUPRIM_BUILD_TESTS)
        add_test(NAME demo.${arg_NAME}.${arg_CASE}
            COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:${arg_NAME}>;${arg_ARGS}"
                "-DEXPECT=${arg_EXPECT}" -DFAILS=${arg_FAILS} -DPICTURE=${arg_PICTURE}
                -DCHECK_PICTURE=$<TARGET_FILE:check_picture>
                -P ${PROJECT_SOURCE_DIR}/tests/examples/CheckRun.cmake)
    endif()
endfunction()

if(GPUPRIM_BUILD_TESTS)
    add_executable(check_picture ${PROJECT_SOURCE_DIR}/tests/examples/check_picture.c)
    target_include_directories(check_picture PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
    target_link_libraries(check_picture PRIVATE PkgConfig::stb m)
endif()

# demo_add_test(NAME [OPTION...])
# The program of tests/examples/test_NAME.c, if tests are built. The options are gpuprim_add_test's.
function(demo_add_test)
    if(GPUPRIM_BUILD_TESTS)
        gpuprim_add_test(examples ${ARGV})
    endif()
endfunction()

demo_add_test(point_files LIBRARIES gpuprim_input)
demo_add_test(models LIBRARIES gpuprim_demo)
