# The CMakeLists.txt of a program outside the checkout.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(GPUPRIM_URL)
    include(FetchContent)
    FetchContent_Declare(gpuprim GIT_REPOSITORY ${GPUPRIM_URL} GIT_TAG main)
    FetchContent_MakeAvailable(gpuprim)
elseif(EXISTS ${PROJECT_SOURCE_DIR}/libgpuprim)
    add_subdirectory(libgpuprim)
else()
    find_package(gpuprim 0.1 REQUIRED)
endif()

add_executable(consumer headless.c workload.c)
target_link_libraries(consumer PRIVATE gpuprim::gpuprim gpuprim::headless)
