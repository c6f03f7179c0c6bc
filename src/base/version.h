/* The public structs as programs for earlier releases know them. A struct grows only at its end, so
 * an old one is the start of today's. Its padding may lie where a new field does, and holds junk.
 */
#ifndef GPUPRIM_BASE_VERSION_H
#define GPUPRIM_BASE_VERSION_H

#include "gpuprim_symbols.h"

#include "gpuprim/gpuprim.h"

#define GP_VERSION_0_1 0x000100u
#define GP_VERSION_0_2 0x000200u

/* X(each struct of 0.1.0 that may grow, its last field then) */
#define GP_STRUCTS_OF_0_1(X)                                                                       \
    X(gpuprim_context_desc, out_message)                                                           \
    X(gpuprim_info, program_count)                                                                 \
    X(gpuprim_timing, milliseconds)                                                                \
    X(gpuprim_buffer_desc, name)                                                                   \
    X(gpuprim_upload_desc, data)                                                                   \
    X(gpuprim_download_desc, out_data)                                                             \
    X(gpuprim_glsl_desc, accept)                                                                   \
    X(gpuprim_kernel_desc, module_count)                                                           \
    X(gpuprim_pass, params_size)                                                                   \
    X(gpuprim_dispatch_desc, pass_count)                                                           \
    X(gpuprim_reduce_desc, out_total)                                                              \
    X(gpuprim_scan_desc, out_total)                                                                \
    X(gpuprim_compact_desc, out_total)                                                             \
    X(gpuprim_expand_desc, out_total)                                                              \
    X(gpuprim_gather_desc, out_records)                                                            \
    X(gpuprim_sort_desc, out_indices)                                                              \
    X(gpuprim_search_desc, out_indices)                                                            \
    X(gpuprim_bfs_desc, out_done)                                                                  \
    X(gpuprim_grid_desc, name)                                                                     \
    X(gpuprim_grid_build_desc, points_per_cell)                                                    \
    X(gpuprim_grid_info, layout)                                                                   \
    X(gpuprim_grid_export_desc, out_overflow)                                                      \
    X(gpuprim_point_tree_desc, name)                                                               \
    X(gpuprim_point_tree_build_desc, count)                                                        \
    X(gpuprim_point_tree_info, sorted_indices)                                                     \
    X(gpuprim_query_knn_desc, out_distances2)                                                      \
    X(gpuprim_query_radius_desc, out_total)                                                        \
    X(gpuprim_query_knn_grid_desc, out_sums)                                                       \
    X(gpuprim_ray_tree_desc, name)                                                                 \
    X(gpuprim_ray_tree_info, bounds_max)                                                           \
    X(gpuprim_trace_desc, out_flags)

typedef struct gp_sizes {
    size_t today;
    size_t end_in_0_1; /* of the last field */
    size_t alignment;
} gp_sizes;

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define GP_SIZES_CASE(type, last)                                                                  \
    type:                                                                                          \
    (gp_sizes){sizeof(type), offsetof(type, last) + sizeof((type *)0)->last, _Alignof(type)},

/* Of the struct that the pointer's type names. The pointer may be null. */
#define GP_SIZES(pointer)                                                                          \
    _Generic(*(pointer), GP_STRUCTS_OF_0_1(GP_SIZES_CASE) default                                  \
             : (gp_sizes){sizeof *(pointer), sizeof *(pointer), 1})
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/* Item `index` of an array that a program for `version` made, as today's struct: zeros follow the
 * last field that the program knew. */
void gp_read_struct(uint32_t version, gp_sizes sizes, const void *array, size_t index,
                    void *out_struct);

/* The other way: writes only the fields that the program knows. The two may overlap. */
void gp_write_struct(uint32_t version, gp_sizes sizes, const void *from, void *out_array,
                     size_t index);

#endif
