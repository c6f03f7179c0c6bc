include(Entries.cmake)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
list(FILTER harness_sources EXCLUDE REGEX "/test_[^/]*$")
add_library(gpuprim_harness OBJECT ${harness_sources})
target_link_libraries(gpuprim_harness PUBLIC gpuprim_support gpuprim gpuprim_headless
    gpuprim_glad_host PkgConfig::cmocka Threads::Threads)

# gpuprim_add_test(FOLDER NAME [OPTION...])
# The program test_NAME, from tests/FOLDER/test_NAME.c, and its ctest entries.
#
#   PATHS PATH...      An entry NAME.PATH for each, in place of the one entry NAME.
#   MAY_SKIP TEST...   The tests that can skip. Each gets an entry of its own.
#   FORMS TEST...      The tests that compile many variants. They share an entry for each path.
#   INTERNAL           It uses functions of src. A shared library hides them, so it is left out there.
#   WRAPS FUNCTION...  The library's calls of these go to its __wrap_FUNCTION. Implies INTERNAL.
#   LIBRARIES NAME...  What it links beside the harness.
function(gpuprim_add_test folder name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "INTERNAL" "" "PATHS;MAY_SKIP;FORMS;WRAPS;LIBRARIES")
    set_property(GLOBAL APPEND PROPERTY gpuprim_tests ${name})
    if(BUILD_SHARED_LIBS AND (arg_INTERNAL OR arg_WRAPS))
        return()
    endif()
    set(program test_${name})
    add_executable(${program} ${PROJECT_SOURCE_DIR}/tests/${folder}/${program}.c)
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR} ${GPUPRIM_GENERATED_DIR})
    if(arg_INTERNAL)
        target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    endif()
    target_link_libraries(${program} PRIVATE gpuprim_harness ${arg_LIBRARIES})
    list(TRANSFORM arg_WRAPS PREPEND "LINKER:--wrap=")
    target_link_options(${program} PRIVATE ${arg_WRAPS})

    foreach(path IN LISTS arg_PATHS)
        gpuprim_add_entries(${name}.${path} ${program} ARGS ${path} MAY_SKIP ${arg_MAY_SKIP}
            FORMS ${arg_FORMS})
    endforeach()
    if(NOT arg_PATHS)
        gpuprim_add_entries(${name} ${program} MAY_SKIP ${arg_MAY_SKIP} FORMS ${arg_FORMS})
    endif()
endfunction()

include(Needs.cmake)

# Every other program needs no option. The folders left out here add their own programs.
get_property(added GLOBAL PROPERTY gpuprim_tests)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
list(FILTER test_sources EXCLUDE REGEX "^(examples|windows)/")
foreach(source IN LISTS test_sources)
    string(REGEX MATCH "(.*)/test_(.*)\\.c" source ${source})
    if(NOT CMAKE_MATCH_2 IN_LIST added)
        gpuprim_add_test(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    endif()
endforeach()

include(Snippets.cmake)
add_subdirectory(packaging)
add_subdirectory(contracts/sequences)
add_subdirectory(contracts/soak)
add_subdirectory(amd)
