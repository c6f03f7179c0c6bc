/* The steps that a sequence is made of, and what they ask of each other. */
#ifndef GPUPRIM_TESTS_SEQUENCE_OPERATIONS_H
#define GPUPRIM_TESTS_SEQUENCE_OPERATIONS_H

#include "arguments.h"

/* X(name, weight, variants). The function run_NAME takes `weight` turns in every round, in one of
 * `variants` forms that may each need kernels of their own. */
#define OPERATION_LIST(X)                                                                          \
    /* sums.c */                                                                                   \
    X(reduce, 4, 2)                                                                                \
    X(scan, 6, 2)                                                                                  \
    X(segmented_reduce, 4, 2)                                                                      \
    X(segmented_scan, 4, 1)                                                                        \
    /* arrays.c */                                                                                 \
    X(compact, 6, 1)                                                                               \
    X(expand, 4, 1)                                                                                \
    X(gather, 4, 2)                                                                                \
    X(scatter, 2, 1)                                                                               \
    X(copy, 2, 1)                                                                                  \
    X(fill, 2, 1)                                                                                  \
    /* sorting.c */                                                                                \
    X(sort, 7, 2)                                                                                  \
    X(segmented_sort, 5, 1)                                                                        \
    X(select, 3, 1)                                                                                \
    X(sort_network, 3, 1)                                                                          \
    X(search, 4, 2)                                                                                \
    /* groups.c */                                                                                 \
    X(runs, 3, 1)                                                                                  \
    X(histogram, 3, 1)                                                                             \
    /* kernels.c */                                                                                \
    X(kernel_fill, 2, 1)                                                                           \
    X(kernel_copy, 2, 1)                                                                           \
    X(kernel_scatter, 2, 1)                                                                        \
    X(kernel_destroy, 1, 1)                                                                        \
    /* structures.c */                                                                             \
    X(grid_build, 4, 1)                                                                            \
    X(point_tree_build, 2, 1)                                                                      \
    X(structure_destroy, 1, 1)                                                                     \
    X(structure_read, 2, 1)                                                                        \
    X(grid_export, 2, 1)                                                                           \
    /* queries.c */                                                                                \
    X(query_knn, 3, 1)                                                                             \
    X(query_radius, 3, 1)                                                                          \
    X(query_knn_grid, 2, 1)                                                                        \
    X(query_clusters, 3, 1)                                                                        \
    X(query_module, 2, 1)                                                                          \
    /* bvhs.c */                                                                                   \
    X(bvh_build, 6, 1)                                                                             \
    X(bvh_refit, 5, 1)                                                                             \
    X(bvh_destroy, 1, 1)                                                                           \
    /* bvh_queries.c */                                                                            \
    X(trace_bvh, 5, 2)                                                                             \
    X(query_closest, 3, 1)                                                                         \
    X(query_inside, 2, 1)                                                                          \
    X(query_overlap, 4, 2)                                                                         \
    /* scene.c */                                                                                  \
    X(ray_tree_create, 1, 1)                                                                       \
    X(trace, 3, 1)                                                                                 \
    /* graphs.c */                                                                                 \
    X(bfs, 4, 1)                                                                                   \
    X(components, 3, 1)                                                                            \
    /* transfers.c */                                                                              \
    X(create_then_upload, 2, 1)                                                                    \
    X(upload, 3, 1)                                                                                \
    X(download, 1, 1)                                                                              \
    X(download_request, 3, 1)                                                                      \
    X(download_collect, 2, 1)                                                                      \
    X(buffer_destroy, 3, 1)                                                                        \
    /* context.c */                                                                                \
    X(scratch_release, 2, 1)                                                                       \
    X(faults, 2, 1)                                                                                \
    X(timing, 1, 1)                                                                                \
    X(refusal, 1, 1)

#define DECLARE_OPERATION(name, weight, variants) void run_##name(sequence *s);
OPERATION_LIST(DECLARE_OPERATION)
#undef DECLARE_OPERATION

/* ---- transfers.c ---- */

void transfers_create(sequence *s);
void transfers_destroy(sequence *s);

void fill_with_junk(sequence *s, buffer *b);

/* These give the GPU what the model holds. */
void create_buffer(sequence *s, buffer *b);
void upload_bytes(sequence *s, const buffer *b, size_t offset, size_t size);

void destroy_buffer(sequence *s, buffer *b);

/* Waits for the downloads in flight and checks them; unless `all`, a few stay for later. */
void finish_downloads(sequence *s, bool all);

/* ---- kernels.c ---- */

/* Copies all the items of `from`. */
void copy_on_gpu(sequence *s, array from, array to);

/* Copies from a buffer that the model does not track, and so predicts nothing. */
void copy_foreign(sequence *s, gpuprim_view from, gpuprim_count count, array to);

/* ---- structures.c, bvhs.c and scene.c ---- */

void structures_create(sequence *s);
void structures_destroy(sequence *s);
void bvhs_create(sequence *s);
void bvhs_destroy(sequence *s);
void scene_destroy(sequence *s);

/* ---- context.c ---- */

/* Blocks. Compares the faults with the prediction. */
void check_faults(sequence *s);

#endif
