/* Every size that depends on the GPU rather than on the algorithm. Kernels get them from C, so C
 * and GLSL cannot disagree. Differences in how drivers behave are in gl/quirks.h. */
#ifndef GPUPRIM_CORE_TUNING_H
#define GPUPRIM_CORE_TUNING_H

#include <stdint.h>

/* X(name, on an unknown GPU, on NVIDIA, on llvmpipe). The first column must fit 32 KiB of shared
 * memory; it is also used when the limits or the path rule out a GPU's own column. `processors` is
 * how many the card has. llvmpipe's sizes are small, so that tests reach every algorithm. */
#define GP_TUNING_TABLE(X)                                                                         \
    /* The threads in a work group, for a kernel that has no row of its own. */                    \
    X(group_threads, 256, 256, 256)                                                                \
    /* Work groups of 256 that fill the GPU, for kernels that stride over their input. */          \
    X(resident_groups, 512, 8 * processors, 16)                                                    \
    /* Under a GPU count, up to this many idle groups cost less than an indirect dispatch. */      \
    X(direct_groups, 256, 4096, 4)                                                                 \
    /* A BVH or ray tree of more bytes gets a sparse buffer (gl/sparse.c). 0 means never. */       \
    X(sparse_above, 0, 1 << 27, 0)                                                                 \
    /* From this many bytes, an array read at random may get a sparse copy. 0 means never. */      \
    X(copied_reads_from, 0, 160 << 20, 1 << 17)                                                    \
    /* Bytes that can be reached at random without a steep cost: see geometry/batch.c. */          \
    X(window_size, 1 << 28, 1 << 28, 1 << 17)                                                      \
                                                                                                   \
    /* How many times a look-back polls an unfinished tile before totalling that tile itself. */   \
    X(look_back_spins, 1024, 4096, 64)                                                             \
    X(reduce_threads, 256, 512, 64)                                                                \
    X(reduce_groups, 512, 2 * processors, 16)                                                      \
    /* Scans and compactions: threads in a tile, and quads for each thread (at most 8). */         \
    X(scan_threads, 256, 512, 128)                                                                 \
    X(scan_rows, 4, 4, 2)                                                                          \
    /* Reducing segments: threads in a tile, and words for each thread. */                         \
    X(segment_threads, 128, 128, 64)                                                               \
    X(segment_rows, 8, 8, 16)                                                                      \
    /* Or by pieces: from what average length, threads, and items in a piece. */                   \
    X(pieces_from_length, 512, 512, 512)                                                           \
    X(piece_threads, 128, 64, 64)                                                                  \
    X(segment_piece, 8192, 8192, 1024)                                                             \
    /* Selection: threads (a power of two), and groups unless the keys need more. */               \
    X(select_threads, 256, 512, 64)                                                                \
    X(select_groups, 256, 2 * processors, 16)                                                      \
    /* Counting keys, for a histogram or a radix sort. */                                          \
    X(histogram_threads, 256, 1024, 256)                                                           \
    X(histogram_words, 4096, 4096, 4096) /* the most bins that are counted in shared memory */     \
    X(histogram_groups, 256, 2 * processors, 16)                                                   \
    X(sort_histogram_groups, 256, processors, 16) /* fewer, as each has more counts to add up */   \
    /* From this many queries, a search's index saves more than its dispatch costs. */             \
    X(indexed_queries_from, 1 << 16, 1 << 17, 4096)                                                \
    X(search_node_bits, 3, 4, 4) /* 4 pays only where lanes share their reads */                   \
                                                                                                   \
    /* Sorting by counting: threads (at most tile squared), keys in a tile, most key words. */     \
    X(sort_small_threads, 512, 1024, 64)                                                           \
    X(sort_small_tile, 64, 64, 16)                                                                 \
    X(sort_small_words, 4096, 16384, 512)                                                          \
    /* Radix sort, by size class: most keys, threads (else group_threads), keys per thread. */     \
    X(sort_light_limit, 0, 2500 * processors, 1 << 15)                                             \
    X(sort_light_rows, 4, 5, 4)                                                                    \
    X(sort_medium_limit, 1 << 18, 8192 * processors, 1 << 21)                                      \
    X(sort_medium_threads, 256, 512, 256)                                                          \
    X(sort_medium_rows, 8, 16, 4)                                                                  \
    X(sort_large_rows, 16, 22, 12)                                                                 \
    X(sort_large_pair_rows, 16, 21, 12)                                                            \
    X(sort_large_wide_rows, 12, 20, 8)     /* for keys of two words */                             \
    X(sort_longest_threads, 256, 512, 256) /* for items of several words that lie apart */         \
    /* Sorting by buckets: from how many keys without values, the words that count the buckets */  \
    /* (4096 or 8192; 0 means never), and the keys for each thread of the finish (even). */        \
    X(sort_buckets_above, 3 << 22, 1 << 22, 1 << 15)                                               \
    X(sort_counter_words, 4096, 8192, 4096)                                                        \
    X(sort_finish_rows, 10, 10, 4)                                                                 \
    X(sort_finish_bare_rows, 14, 22, 4)                                                            \
    /* The threads that retry the tiles that failed. 0: no limit, as llvmpipe cuts long loops. */  \
    X(sort_retry_threads, 1 << 16, 1024 * processors, 0)                                           \
    /* Without look-back: the most blocks of tiles, whose counts are then scanned. */              \
    X(sort_tile_blocks, 512, 512, 16)                                                              \
    /* How many earlier tiles' states a radix tile's look-back reads at once. */                   \
    X(sort_reads_ahead, 4, 6, 2)                                                                   \
    /* A sorting network's threads: a power of two. Half as many move keys with values. */         \
    X(network_threads, 512, 1024, 128)                                                             \
                                                                                                   \
    /* Spatial queries, rays among them. */                                                        \
    X(query_threads, 64, 128, 64)                                                                  \
    X(narrow_query_threads, 64, 32, 64) /* for searches whose registers NVIDIA may spill */        \
    X(ordered_queries_from, 16384, 32768, 4096)                                                    \
    X(nearest_a_round, 16, 32, 32) /* the longest list in registers: 16 or 32 */                   \
    /* Heavy queries are cut into about this many parts in all, which these groups take. */        \
    X(heavy_query_parts, 1 << 18, 1 << 18, 1 << 14)                                                \
    X(heavy_query_groups, 512, 4 * processors, 64)                                                 \
    X(curve_tie_threads, 256, 1024, 256)                                                           \
    X(point_tree_tile, 2048, 2048, 1024)                                                           \
    X(rays_per_thread, 8, 8, 2)                                                                    \
    /* Rays may be sorted first if there are this many, and the tree has this many bytes. */       \
    X(ordered_rays_from, 1 << 18, 1 << 19, 1 << 14)                                                \
    X(ordered_rays_bvh_size, 12 << 20, 12 << 20, 1 << 16)                                          \
    X(ordered_rays_tree_size, 1 << 20, 1 << 20, 1 << 16)                                           \
                                                                                                   \
    X(components_threads, 512, 1024, 64) /* of a group that joins vertices in shared memory */     \
    X(bfs_threads, 512, 1024, 128)       /* a power of two */                                      \
    X(bfs_groups, 128, processors, 4)    /* groups that share a large frontier */                  \
    X(bfs_group_edges, 2560, 5120, 512)  /* the most edges of a level that one group runs */       \
    X(bfs_small_levels, 512, 4096, 32)   /* the most levels that it runs in one dispatch */

/* X(name) for each row that sizes a work group. A phone may allow fewer threads than its column. */
#define GP_TUNING_THREADS(X)                                                                       \
    X(group_threads)                                                                               \
    X(reduce_threads)                                                                              \
    X(scan_threads)                                                                                \
    X(segment_threads)                                                                             \
    X(piece_threads)                                                                               \
    X(select_threads)                                                                              \
    X(histogram_threads)                                                                           \
    X(sort_small_threads)                                                                          \
    X(sort_medium_threads)                                                                         \
    X(sort_longest_threads)                                                                        \
    X(network_threads)                                                                             \
    X(query_threads)                                                                               \
    X(narrow_query_threads)                                                                        \
    X(curve_tie_threads)                                                                           \
    X(components_threads)                                                                          \
    X(bfs_threads)

/* X(name, maximum) for a *small* device, which has under 256 invocations or under 32 KiB of shared
 * memory. With these and 128 threads, every kernel fits 16 KiB. The buckets that would fit are too
 * few and too short for any sort that is large enough to gain by them. */
#define GP_TUNING_FOR_SMALL_DEVICES(X)                                                             \
    X(histogram_words, 2048)                                                                       \
    X(sort_counter_words, 0)                                                                       \
    X(bfs_group_edges, 1536)

typedef struct gp_tuning {
#define GP_TUNING_FIELD(name, unknown, nvidia, llvmpipe) uint32_t name;
    GP_TUNING_TABLE(GP_TUNING_FIELD)
#undef GP_TUNING_FIELD
} gp_tuning;

#endif
