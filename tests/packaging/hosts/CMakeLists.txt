# Real hosts, as a project of their own that uses an installed libgpuprim: see ../check.
cmake_minimum_required(VERSION 3.21)
project(gpuprim_hosts LANGUAGES C CXX)

find_package(gpuprim REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package epoxy glew glfw3 sdl2)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

# The GL version differs from that of the library's table, so mixing the two up would overflow one.
include(../../../cmake/Glad.cmake)
gpuprim_add_glad(glad_plain API gl:core=4.6)
gpuprim_add_glad(glad_mx API gl:compatibility=4.6 MX)

set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wconversion -Werror)
add_library(workload OBJECT workload.c)
target_link_libraries(workload PUBLIC gpuprim::gpuprim)

# The host's loader comes before the library on the link line, so its symbols win any clash.
function(add_host name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN} workload)
endfunction()

add_host(glfw_glad glfw.c glad_plain PkgConfig::glfw3)
add_host(glfw_glad_mx glfw.c glad_mx PkgConfig::glfw3)
add_host(glfw_glew glfw.c PkgConfig::glew PkgConfig::glfw3)
target_compile_definitions(glfw_glew PRIVATE HOST_GLEW)
add_host(glx_and_headless glx_and_headless.c PkgConfig::glfw3 gpuprim::headless)
add_host(sdl_epoxy sdl_epoxy.c PkgConfig::epoxy PkgConfig::sdl2)
add_host(headless headless.c gpuprim::headless)
add_host(threads threads.cpp gpuprim::headless Threads::Threads)
