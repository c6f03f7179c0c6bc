# What the tests, the benchmark and the examples have in common. A consumer never gets here.

if((GPUPRIM_BUILD_TESTS OR GPUPRIM_BUILD_BENCH) AND NOT GPUPRIM_BUILD_HEADLESS)
    message(FATAL_ERROR "The tests and the benchmark need GPUPRIM_BUILD_HEADLESS.")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
if(GPUPRIM_BUILD_EXAMPLES)
    pkg_check_modules(cglm REQUIRED IMPORTED_TARGET cglm)
    pkg_check_modules(glfw REQUIRED IMPORTED_TARGET glfw3)
    pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
endif()

# The loader that a host would have: global, with plain gl* names.
gpuprim_add_glad(gpuprim_glad_host API gl:core=4.6,gles2=3.2 EXTENSIONS
    GL_EXT_buffer_storage GL_EXT_disjoint_timer_query GL_KHR_parallel_shader_compile
    GL_KHR_shader_subgroup)

# The command line, and the reader of point files.
file(GLOB input_files CONFIGURE_DEPENDS examples/input/*.c)
add_library(gpuprim_input STATIC ${input_files})
target_include_directories(gpuprim_input PUBLIC examples/input)
target_link_libraries(gpuprim_input PUBLIC PkgConfig::lzf PkgConfig::popt m)

# Generators, loaders and CPU references. A program pulls in only the files that it calls, so the
# benchmarks link without cmocka.
if(GPUPRIM_BUILD_TESTS OR GPUPRIM_BUILD_BENCH)
    pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
    pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
    file(GLOB support_files CONFIGURE_DEPENDS tests/support/*.c tests/support/*.h)
    add_library(gpuprim_support STATIC ${support_files})
    set_target_properties(gpuprim_support PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(gpuprim_support PUBLIC tests tests/support
        PRIVATE . src ${GPUPRIM_GENERATED_DIR} ${cmocka_INCLUDE_DIRS})
    target_link_libraries(gpuprim_support PUBLIC gpuprim gpuprim_glad_host gpuprim_input
        PkgConfig::assimp PkgConfig::lzma m)
endif()
