# Takes the place of the root CMakeLists.txt in a copy of release 0.2.0, and builds that release's
# examples and hosts against an installed library. The examples bring their own runs for ctest.
cmake_minimum_required(VERSION 3.21)
project(gpuprim_released LANGUAGES C CXX)

find_package(gpuprim 0.1 REQUIRED)
add_library(gpuprim ALIAS gpuprim::gpuprim)
add_library(gpuprim_headless ALIAS gpuprim::headless)

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Wconversion -Werror)
set(GPUPRIM_BUILD_HEADLESS ON)
set(GPUPRIM_BUILD_EXAMPLES ON)
include(cmake/Embed.cmake)
include(cmake/Glad.cmake)
include(cmake/Programs.cmake)

# The examples' unit tests need that release's internals, so they are not built.
function(gpuprim_add_test name source)
    add_executable(test_${name} EXCLUDE_FROM_ALL ${source})
endfunction()

set(GPUPRIM_BUILD_TESTS ON)
enable_testing()
add_subdirectory(examples)
add_subdirectory(tests/packaging/hosts)
