file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
list(FILTER harness_sources EXCLUDE REGEX "/test_[^/]*$")
add_library(gpuprim_harness OBJECT ${harness_sources})
target_link_libraries(gpuprim_harness PUBLIC gpuprim_support gpuprim gpuprim_headless
    gpuprim_glad_host PkgConfig::cmocka Threads::Threads)

# gpuprim_add_test(NAME SOURCE...) adds the program test_NAME, and a ctest entry: one for each path
# under test_main. A shared library hides its internals, so a test of those is left out there.
function(gpuprim_add_test name main_source)
    file(READ ${main_source} text)
    string(REGEX MATCHALL "__wrap_[a-z_]+" wrapped "${text}")
    if(BUILD_SHARED_LIBS AND (wrapped OR text MATCHES "#include \"(base|gl|compile|core|array)/"))
        return()
    endif()
    add_executable(test_${name} ${main_source} ${ARGN})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src
        ${GPUPRIM_GENERATED_DIR})
    if(text MATCHES "#include \"gl/table.h")
        gpuprim_use_glad_header(test_${name} gpuprim_glad_private)
    endif()
    target_link_libraries(test_${name} PRIVATE gpuprim_harness)
    list(TRANSFORM wrapped REPLACE "__wrap_" "LINKER:--wrap=")
    target_link_options(test_${name} PRIVATE ${wrapped})
    if(text MATCHES "test_main\\(")
        add_test(NAME ${name}.tuned COMMAND test_${name} tuned)
        add_test(NAME ${name}.portable COMMAND test_${name} portable)
    else()
        add_test(NAME ${name} COMMAND test_${name})
    endif()
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
list(FILTER test_sources EXCLUDE REGEX "/(examples|windows)/[^/]*$") # these add their own
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE ".*/test_(.*)\\.c$" "\\1" name ${source})
    gpuprim_add_test(${name} ${source})
endforeach()

include(Snippets.cmake)
add_subdirectory(packaging)
add_subdirectory(contracts/sequences)
add_subdirectory(contracts/soak)
add_subdirectory(amd)
