/* Every value that depends on the GPU rather than on the algorithm. Kernels receive them as
 * defines, so C and GLSL cannot disagree. */
#ifndef GPUPRIM_CORE_TUNING_H
#define GPUPRIM_CORE_TUNING_H

#include <stdint.h>

/* X(name, on an unknown GPU, on NVIDIA, on llvmpipe). The first column must fit 32 KiB of shared
 * memory; it also serves when the limits or the path rule out a GPU's own column. */
#define GP_TUNING_TABLE(X)                                                                         \
    /* Work groups of 256 that fill the GPU, for kernels that stride over their input. */          \
    X(resident_groups, 512, 1056, 16)                                                              \
    /* With a GPU count, launching this many groups for nothing beats an indirect dispatch. */     \
    X(direct_groups, 256, 4096, 4)                                                                 \
    /* Whether each kernel checks its subgroups: needless where hardware has only one width. */    \
    X(checks_lanes, 1, 0, 1)                                                                       \
    /* Whether gp_poll is a volatile load, and not an atomic: see shaders/lib/control.glsl. */     \
    X(polls_by_loads, 0, 1, 0)                                                                     \
    /* Whether a receiver of atomics needs no fence and no `coherent`: see the same file. */       \
    X(orders_atomics, 0, 1, 0)                                                                     \
    /* Whether kernels see a quad as two halves under Zink: see shaders/lib/stored_quad.glsl. */   \
    X(quads_in_halves, 0, 1, 1)                                                                    \
    /* A BVH or a ray tree of more bytes is a sparse buffer; none is if 0. See gl/sparse.c. */     \
    X(sparse_above, 0, 1 << 27, 0)                                                                 \
    /* An array is copied to one for many random reads from this size, or never if 0. */           \
    X(copied_reads_from, 0, 160 << 20, 1 << 17)                                                    \
    /* Bytes that can be reached at random without a steep cost: see geometry/window.h. */         \
    X(window_size, 1 << 28, 1 << 28, 1 << 17)                                                      \
                                                                                                   \
    /* Arrays. */                                                                                  \
    /* Look-back: whether groups need tickets to start in order, and reads before giving up. */    \
    X(tile_tickets, 1, 0, 1)                                                                       \
    X(look_back_spins, 1024, 4096, 64)                                                             \
    /* Threads, and the quads of items for each: in a compaction, at most 8. */                    \
    X(reduce_threads, 256, 512, 64)                                                                \
    X(reduce_groups, 512, 264, 16)                                                                 \
    X(scan_threads, 256, 512, 128)                                                                 \
    X(scan_rows, 4, 4, 2)                                                                          \
    X(compact_threads, 256, 512, 128)                                                              \
    X(compact_rows, 4, 4, 2)                                                                       \
    /* Segments: a reduction's threads and their words, and the threads that join its tiles. */    \
    X(segment_threads, 128, 128, 64)                                                               \
    X(segment_rows, 8, 8, 16)                                                                      \
    X(segment_indexed_rows, 8, 9, 16) /* where it finds indices too */                             \
    X(segment_join_threads, 256, 512, 256)                                                         \
    /* Counting keys, for a histogram, a selection or a radix sort. */                             \
    X(histogram_threads, 256, 1024, 256)                                                           \
    X(histogram_groups, 256, 264, 16)                                                              \
    X(sort_histogram_groups, 256, 132, 16) /* each has more counts to add to the totals */         \
    /* From this many queries, a search's index saves more than its dispatch costs. */             \
    X(indexed_queries_from, 1 << 16, 1 << 17, 4096)                                                \
    /* Sorting by counting: threads (up to the tile squared), the tile, the most key words. */     \
    X(sort_small_threads, 512, 1024, 64)                                                           \
    X(sort_small_tile, 64, 64, 16)                                                                 \
    X(sort_small_words, 4096, 16384, 512)                                                          \
    /* In place, a second dispatch writes the result out if it has more words than this. */        \
    X(sort_small_unparked, 16384, 16384, 600)                                                      \
    /* Radix sort, by size: the most keys, a tile's threads (256 or more), and keys for each. */   \
    X(sort_light_limit, 0, 330000, 1 << 15)                                                        \
    X(sort_light_threads, 256, 256, 256)                                                           \
    X(sort_light_rows, 4, 5, 4)                                                                    \
    X(sort_medium_limit, 1 << 18, 132 << 13, 1 << 21)                                              \
    X(sort_medium_threads, 256, 512, 256)                                                          \
    X(sort_medium_rows, 8, 16, 4)                                                                  \
    X(sort_large_threads, 256, 256, 256)                                                           \
    X(sort_large_pair_threads, 256, 512, 256) /* for items that span more words */                 \
    X(sort_large_rows, 16, 22, 12)                                                                 \
    X(sort_large_wide_rows, 12, 20, 8)                                                             \
    /* The threads that scan the tiles' digit counts, where there is no look-back. */              \
    X(sort_offset_threads, 1024, 1024, 256)                                                        \
    /* Segments: the threads that count tiny ones, their keys, and how full a mean batch is. */    \
    X(sort_tiny_threads, 128, 128, 128)                                                            \
    X(sort_tiny_rows, 4, 4, 4)                                                                     \
    X(sort_batch_percent, 80, 80, 80)                                                              \
    /* Tiles whose state a radix tile reads at once. */                                            \
    X(sort_reads_ahead, 4, 6, 2)                                                                   \
    /* A sorting network's tile holds 2^bits words. */                                             \
    X(network_tile_bits, 12, 13, 10)                                                               \
                                                                                                   \
    /* Queries, and the point tree. */                                                             \
    X(query_threads, 64, 128, 64)                                                                  \
    X(periodic_query_threads, 64, 64, 64)                                                          \
    X(nearest_a_round, 16, 32, 32) /* the longest list in registers: 16 or 32 */                   \
    X(ordered_queries_from, 16384, 32768, 4096)                                                    \
    X(far_query_groups, 512, 528, 0) /* 0: no limit, since llvmpipe may cut long loops */          \
    X(point_tree_tile, 2048, 2048, 1024)                                                           \
                                                                                                   \
    /* Rays. */                                                                                    \
    X(ray_threads, 64, 128, 64)                                                                    \
    /* In larger groups NVIDIA saves registers by fetching a node piece by piece. */               \
    X(instance_ray_threads, 64, 32, 64)                                                            \
    X(rays_per_thread, 8, 8, 2)                                                                    \
    /* Scattered rays are sorted first, from this many and a tree of this many bytes. */           \
    X(ordered_rays_from, 1 << 18, 1 << 19, 1 << 14)                                                \
    X(ordered_rays_tree_size, 1 << 20, 1 << 20, 1 << 16)                                           \
    /* A team takes new rays when fewer of its lanes are busy: in a ray tree, and in a BVH. */     \
    X(ray_refill_percent, 40, 40, 40)                                                              \
    X(bvh_refill_percent, 60, 60, 60)                                                              \
                                                                                                   \
    /* Graphs. */                                                                                  \
    X(bfs_threads, 512, 1024, 128)       /* a power of two */                                      \
    X(bfs_batch, 4, 4, 2)                /* edges that an invocation has in flight */              \
    X(bfs_groups, 64, 132, 4)            /* that share a large frontier */                         \
    X(bfs_group_queue, 1024, 2048, 2048) /* the largest frontier that one group runs alone */      \
    X(bfs_small_levels, 512, 4096, 32)   /* and for how many levels in one dispatch */

/* X(name, its most) where a work group may have only 256 invocations, as on some phones. */
#define GP_TUNING_FOR_FEW_INVOCATIONS(X)                                                           \
    X(sort_small_threads, 256)                                                                     \
    X(sort_offset_threads, 256)                                                                    \
    X(network_tile_bits, 11)                                                                       \
    X(bfs_threads, 256)

typedef struct gp_tuning {
#define GP_TUNING_FIELD(name, unknown, nvidia, llvmpipe) uint32_t name;
    GP_TUNING_TABLE(GP_TUNING_FIELD)
#undef GP_TUNING_FIELD
} gp_tuning;

#endif
