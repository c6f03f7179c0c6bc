# A sample of the tests, for Windows: scripts/drivers/wine builds and runs it. The programs, the
# harness and the references are those of the suite; this folder gives them WGL in place of EGL.

set(tests ${PROJECT_SOURCE_DIR}/tests)
include(${tests}/Entries.cmake)
include(${tests}/Snippets.cmake)
set_target_properties(gpuprim_snippets PROPERTIES EXCLUDE_FROM_ALL ON)

if(NOT EXISTS ${CMOCKA_SOURCE_DIR}/src/cmocka.c)
    message(FATAL_ERROR "The tests for Windows need cmocka's source in CMOCKA_SOURCE_DIR. "
        "scripts/drivers/wine fetches it.")
endif()
add_library(cmocka STATIC ${CMOCKA_SOURCE_DIR}/src/cmocka.c)
target_include_directories(cmocka SYSTEM PUBLIC ${CMOCKA_SOURCE_DIR}/include)
target_compile_definitions(cmocka PRIVATE HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_SNPRINTF HAVE_VSNPRINTF)
target_compile_options(cmocka PRIVATE -w)

# assimp's headers alone, away from the other headers of the system: see no_files.c.
find_path(ASSIMP_INCLUDE_DIR assimp/cimport.h PATHS /usr/include REQUIRED)
file(COPY ${ASSIMP_INCLUDE_DIR}/assimp DESTINATION include)

# Debian's liblzf-dev comes with its source.
find_path(LZF_INCLUDE_DIR lzf.h PATHS /usr/include/liblzf REQUIRED)
find_file(LZF_SOURCE lzf_d.c PATHS /usr/src/liblzf REQUIRED)
add_library(lzf STATIC ${LZF_SOURCE})
target_include_directories(lzf SYSTEM PUBLIC ${LZF_INCLUDE_DIR})
target_compile_options(lzf PRIVATE -w)

# As in Programs.cmake, whose packages are not at hand for Windows.
gpuprim_add_glad(gpuprim_glad_host API gl:core=4.6,gles2=3.2 EXTENSIONS
    GL_EXT_buffer_storage GL_EXT_disjoint_timer_query GL_KHR_shader_subgroup)

file(GLOB sources CONFIGURE_DEPENDS ${tests}/harness/*.c ${tests}/support/*.c
    ${PROJECT_SOURCE_DIR}/examples/input/*.c)
list(FILTER sources EXCLUDE REGEX "/(test_[^/]*|operations[^/]*|graph_file\\.c|options\\.c)$")
add_library(gpuprim_harness STATIC ${sources} no_files.c posix.c wgl.c
    ${tests}/packaging/hosts/workload.c)
target_include_directories(gpuprim_harness PUBLIC include ${tests} ${tests}/support
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
    ${GPUPRIM_GENERATED_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/examples/input)
target_include_directories(gpuprim_harness SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
# -O1 compiles sooner. cmocka declares its formats as Microsoft's, but prints with C99's, and
# mingw's isnan of a double has a branch for floats.
target_compile_options(gpuprim_harness PUBLIC -O1 -Wno-format -Wno-float-conversion)
target_link_libraries(gpuprim_harness PUBLIC cmocka lzf gpuprim_glad_host opengl32 shlwapi)
add_dependencies(gpuprim_harness gpuprim_symbols)

set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_SOURCE_DIR}/run)

# add_sample(FAMILY NAME [TEST...] [WRAPS FUNCTION...])
# Runs these tests of tests/FAMILY/test_NAME.c, or else all. WRAPS is as for gpuprim_add_test.
function(add_sample family name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "WRAPS")
    add_executable(test_${name} ${tests}/${family}/test_${name}.c)
    gpuprim_add_entry(${name} test_${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE gpuprim_harness)

    # The linker cannot reach into a DLL, so a test that wraps functions links the DLL's objects.
    if(arg_WRAPS)
        list(TRANSFORM arg_WRAPS PREPEND "LINKER:--wrap=")
        target_link_options(test_${name} PRIVATE ${arg_WRAPS})
        target_sources(test_${name} PRIVATE $<TARGET_OBJECTS:gpuprim>
            $<TARGET_OBJECTS:gpuprim_glad_private>)
    else()
        target_link_libraries(test_${name} PRIVATE gpuprim)
    endif()
endfunction()

# Most of a run goes into compiling kernels, so the slow programs run only a few tests.
add_sample(windows wgl)
add_sample(array sort is_stable_on_runs_of_equal_keys orders_zeros_and_nans names_bad_arguments)
add_sample(array scan sums_at_every_seam names_bad_arguments)
add_sample(graph bfs completes_a_lattice agrees_on_random_graphs refuses_bad_arguments)
add_sample(neighbours neighbours takes_every_small_size handles_flat_clouds_and_outliers)
add_sample(neighbours neighbour_modules serves_a_compute_shader)
add_sample(bvh bvh_scenes soups_agree)
add_sample(rays ray_tree agrees_on_random_soups keeps_to_any_budget refuses_bad_meshes)
add_sample(rays ray_threads WRAPS calloc malloc realloc __imp__beginthreadex __imp_CloseHandle)
add_sample(host dispatch)
add_sample(host buffers)
