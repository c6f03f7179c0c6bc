# This does not use the harness, whose GL table would stand between the library and the driver.
file(GLOB sequence_sources CONFIGURE_DEPENDS *.c)
add_executable(test_sequences ${sequence_sources})
target_link_libraries(test_sequences PRIVATE gpuprim_support gpuprim gpuprim_headless)

# Nearly all the time goes into compiling kernels, so the operations with many kernels are divided
# among four runs. An operation that is in none of these lists takes part in every run.
set(array_operations reduce scan compact expand gather sort sort_network search bfs components)
set(group_operations segmented_reduce segmented_scan segmented_sort select runs histogram scatter
    copy fill)
set(neighbour_operations grid_build point_tree_build structure_destroy structure_read grid_export
    query_knn query_radius query_knn_grid query_clusters query_module)
set(bvh_operations bvh_build bvh_refit bvh_destroy trace_bvh query_closest query_inside
    query_overlap)
list(JOIN array_operations "," arrays)
list(JOIN group_operations "," groups)
list(JOIN neighbour_operations "," neighbours)
list(JOIN bvh_operations "," bvhs)
# A run with no --path takes the tuned one if the driver has it.
set(quick --calls 3000 --max-items 10000 --variants 1)
add_test(NAME sequences.arrays
    COMMAND test_sequences --seed 48 ${quick} --skip ${groups},${neighbours},${bvhs})
add_test(NAME sequences.groups
    COMMAND test_sequences --seed 1 ${quick}
        --skip ${arrays},${neighbours},${bvhs},trace)
# The neighbour queries. segmented_reduce stays in, to consume the offsets of radius queries.
string(REPLACE "segmented_reduce," "" other_groups ${groups})
add_test(NAME sequences.portable
    COMMAND test_sequences --path portable --seed 2 ${quick}
        --skip ${arrays},${other_groups},${bvhs})
add_test(NAME sequences.bvh
    COMMAND test_sequences --seed 1 ${quick}
        --skip ${arrays},${groups},${neighbours},trace)

add_test(NAME sequences.planted
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:test_sequences>
        -DSKIP=${arrays},${groups},${neighbours},${bvhs}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckPlanted.cmake)
