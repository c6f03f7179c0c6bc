add_library(gpuprim_bench_common STATIC common/array_cases.c common/group_cases.c
    common/group_checks.c common/lone_vertex.c common/report.c)
target_include_directories(gpuprim_bench_common PUBLIC .)
target_link_libraries(gpuprim_bench_common PUBLIC gpuprim_support)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gpuprim-bench ${sources})
gpuprim_embed(gpuprim-bench HEADER shaders.h TYPE bench_shader TABLE bench_shaders
    ROOT ${CMAKE_CURRENT_SOURCE_DIR} FILES copy.comp closest_hit.comp hooked_hits.comp
    work_group.comp)
target_link_libraries(gpuprim-bench PRIVATE gpuprim_bench_common gpuprim gpuprim_headless)

if(GPUPRIM_BUILD_BASELINE)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
        set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs that the baseline is compiled for")
    endif()
    enable_language(CUDA)
    file(GLOB sources CONFIGURE_DEPENDS baseline/*.cu baseline/*.c)
    add_executable(gpuprim-bench-baseline ${sources})
    target_link_libraries(gpuprim-bench-baseline PRIVATE gpuprim_bench_common)
endif()
