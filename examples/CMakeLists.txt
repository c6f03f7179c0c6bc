add_subdirectory(common)
foreach(demo cloud hello particles paths photons)
    add_subdirectory(${demo})
endforeach()

# The demos must not depend on POSIX. A mingw-w64 build shows that they compile for Windows, but
# mingw-w64 declares parts of POSIX. So they are also compiled as strict C11, which declares none.
if(GPUPRIM_BUILD_TESTS)
    # Only these libraries' headers are exposed: the C library's, beside them, do not suit Windows.
    set(headers ${CMAKE_CURRENT_BINARY_DIR}/portable_headers)
    file(MAKE_DIRECTORY ${headers})
    foreach(path ${assimp_INCLUDEDIR}/assimp ${cglm_INCLUDEDIR}/cglm ${glfw_INCLUDEDIR}/GLFW
            ${popt_INCLUDEDIR}/popt.h)
        get_filename_component(name ${path} NAME)
        file(CREATE_LINK ${path} ${headers}/${name} SYMBOLIC)
    endforeach()

    file(GLOB sources CONFIGURE_DEPENDS */*.c)
    list(FILTER sources EXCLUDE REGEX "/(hello|offscreen_headless)\\.c$")
    set(glad $<TARGET_PROPERTY:gpuprim_glad_host,INTERFACE_INCLUDE_DIRECTORIES>)
    set(check -fsyntax-only -std=c11 -Wall -Wextra -Wconversion -Werror
        -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}/common
        -I${CMAKE_CURRENT_SOURCE_DIR}/input -isystem ${headers} -isystem ${glad} ${stb_CFLAGS}
        ${lzf_CFLAGS} ${sources})
    add_test(NAME package.demos.windows COMMAND x86_64-w64-mingw32-gcc ${check})
    add_test(NAME package.demos.c11 COMMAND ${CMAKE_C_COMPILER} ${check})
    set_tests_properties(package.demos.windows package.demos.c11 PROPERTIES LABELS packaging)
    find_program(GPUPRIM_MINGW x86_64-w64-mingw32-gcc)
    if(NOT GPUPRIM_MINGW)
        set_tests_properties(package.demos.windows PROPERTIES DISABLED ON)
    endif()
endif()
