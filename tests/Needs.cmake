# The test programs that need an option of gpuprim_add_test, which CMakeLists.txt explains.

set(both_paths PATHS tuned portable)

gpuprim_add_test(amd radeon_variants ${both_paths})

foreach(name compact histogram properties races reduce runs scan segments select)
    gpuprim_add_test(array ${name} ${both_paths})
endforeach()
gpuprim_add_test(array sort ${both_paths} FORMS sorts_64_bit_keys sorts_bit_ranges writes_out_keys
    sorts_fields_in_place large_tiles_stay_within_their_scratch)
gpuprim_add_test(array sort_buckets ${both_paths} INTERNAL)
gpuprim_add_test(array segmented_sort ${both_paths} MAY_SKIP sorts_in_every_form
    FORMS sorts_in_a_few_forms takes_a_sorts_scratch takes_no_more_scratch)

gpuprim_add_test(bvh bvh_batches ${both_paths})
gpuprim_add_test(bvh bvh_build MAY_SKIP strays_and_disorder_cost_the_bunny_little)
gpuprim_add_test(bvh bvh_inside MAY_SKIP in_line_with_the_vertices_of_spot)
gpuprim_add_test(bvh bvh_near_instances MAY_SKIP real_meshes_agree_under_every_transform)
gpuprim_add_test(bvh bvh_overlap MAY_SKIP the_total_saturates)
gpuprim_add_test(bvh bvh_rays MAY_SKIP crossings_of_spot_pair_up)
gpuprim_add_test(bvh bvh_scenes MAY_SKIP real_meshes_agree)
gpuprim_add_test(bvh bvh_sides MAY_SKIP spot_as_it_is_and_with_half_of_its_faces_flipped
    spot_overlapping_a_copy_of_itself the_bunny_in_three_orientations)

gpuprim_add_test(contracts background MAY_SKIP with_threads_a_poll_takes_only_what_is_done
    background_mode_wakes_the_threads_once_and_keeps_their_limit
    a_calls_kernels_compile_side_by_side a_call_waits_for_the_kernels_that_it_needs)
gpuprim_add_test(contracts failures ${both_paths} WRAPS calloc malloc realloc)
gpuprim_add_test(contracts host_state ${both_paths} MAY_SKIP subroutine_uniforms_are_restored)
gpuprim_add_test(contracts prepare ${both_paths})
gpuprim_add_test(contracts variants ${both_paths})

gpuprim_add_test(core call ${both_paths} INTERNAL MAY_SKIP scratch_is_junk_in_strict_mode)
gpuprim_add_test(core context ${both_paths})
gpuprim_add_test(core subgroups PATHS tuned)
gpuprim_add_test(core tuning INTERNAL)

gpuprim_add_test(gl gl_context MAY_SKIP a_dropped_call_does_not_spoil_the_next
    a_dropped_build_of_instances_is_made_good_by_the_next a_dropped_blocking_search_is_an_error)
# Its tests skip all together or not at all, so one entry serves them.
gpuprim_add_test(gl sparse INTERNAL)
if(TARGET test_sparse)
    gpuprim_use_glad_header(test_sparse gpuprim_glad_private)
endif()

gpuprim_add_test(graph bfs MAY_SKIP crosses_new_york crosses_florida)
gpuprim_add_test(graph components MAY_SKIP finds_each_road_network_whole)
gpuprim_add_test(graph graph_file LIBRARIES PkgConfig::lzma)

gpuprim_add_test(harness strict MAY_SKIP indirect_groups_are_counted_on_llvmpipe)

gpuprim_add_test(headless headless MAY_SKIP an_es_context_runs_beside_a_desktop_one
    a_context_is_told_of_resets)
gpuprim_add_test(headless plain_egl WRAPS dlsym)

gpuprim_add_test(host buffers MAY_SKIP immutable_and_persistently_mapped_buffers_work)
gpuprim_add_test(host module_misuse MAY_SKIP modules_serve_glsl_es_3_10)
gpuprim_add_test(host precise INTERNAL)
gpuprim_add_test(host ray_kernels ${both_paths})
gpuprim_add_test(host shapes MAY_SKIP the_largest_passes_do_not_wrap)

gpuprim_add_test(manual recipes MAY_SKIP finds_the_voxels_of_the_lidar_scan)
gpuprim_add_test(manual wavefront ${both_paths})

gpuprim_add_test(neighbours clusters MAY_SKIP finds_the_clusters_of_a_lidar_scan)
gpuprim_add_test(neighbours many_nearest ${both_paths})
gpuprim_add_test(neighbours neighbours MAY_SKIP only_a_budget_of_the_hosts_cuts_a_query)
gpuprim_add_test(neighbours point_tree MAY_SKIP builds_a_large_tree tree_gives_the_sums_of_a_scan
    grid_gives_the_sums_of_a_scan)

gpuprim_add_test(rays ray_filters MAY_SKIP the_data_meshes_agree)
gpuprim_add_test(rays ray_precision ${both_paths})
gpuprim_add_test(rays ray_threads WRAPS calloc malloc realloc pthread_create pthread_join)
gpuprim_add_test(rays ray_tree MAY_SKIP agrees_on_the_data_meshes)
gpuprim_add_test(rays trace ${both_paths} MAY_SKIP no_ray_escapes_spot)
