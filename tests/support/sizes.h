/* Item counts on the kernels' seams: where a tile ends, or where the algorithm changes. */
#ifndef GPUPRIM_TESTS_SIZES_H
#define GPUPRIM_TESTS_SIZES_H

#include <stdint.h>

typedef struct size_list {
    uint32_t sizes[128];
    uint32_t count;
} size_list;

/* 0 to 5, and every array kernel's tile size on any GPU, with one either side; ascending. */
size_list seam_sizes(void);

/* The same for two of the radix sort's large tiles. */
size_list large_sort_seam_sizes(void);

/* Around the count at which the radix sort goes from light tiles to medium ones, and a tile later.
 */
size_list sort_tile_limits(void);

/* Around the GPU counts at which a sort of one-word or two-word keys changes its algorithm. */
size_list gpu_count_seam_sizes(void);

#endif
