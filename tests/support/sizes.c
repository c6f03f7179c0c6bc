#include "sizes.h"

#include "core/tuning.h"

#include <stddef.h>

#define UNKNOWN(name, unknown, nvidia, llvmpipe) .name = (unknown),
#define NVIDIA(name, unknown, nvidia, llvmpipe) .name = (nvidia),
#define LLVMPIPE(name, unknown, nvidia, llvmpipe) .name = (llvmpipe),

enum {
    processors = 132
};

static const gp_tuning columns[] = {
    {GP_TUNING_TABLE(UNKNOWN)}, {GP_TUNING_TABLE(NVIDIA)}, {GP_TUNING_TABLE(LLVMPIPE)}};

static void add_with_neighbours(size_list *list, uint32_t middle) {
    for (uint32_t size = middle - 1; size <= middle + 1; size++) {
        uint32_t at = 0;
        while (at < list->count && list->sizes[at] < size) {
            at++;
        }
        if (at == list->count || list->sizes[at] != size) {
            for (uint32_t i = list->count++; i > at; i--) {
                list->sizes[i] = list->sizes[i - 1];
            }
            list->sizes[at] = size;
        }
    }
}

size_list seam_sizes(void) {
    size_list list = {0};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        const gp_tuning *t = &columns[i];
        const uint32_t tiles[] = {1,
                                  4,
                                  256,
                                  t->reduce_threads * 16,
                                  t->scan_threads * t->scan_rows * 4,
                                  t->sort_small_tile,
                                  t->sort_small_words,
                                  t->sort_small_words / 4 * 3,
                                  256 * t->sort_light_rows * 4,
                                  t->sort_medium_threads * t->sort_medium_rows * 4,
                                  8 * t->network_threads,
                                  4 * t->network_threads};
        for (size_t k = 0; k < sizeof tiles / sizeof *tiles; k++) {
            add_with_neighbours(&list, tiles[k]);
        }
    }
    return list;
}

size_list large_sort_seam_sizes(void) {
    size_list list = {0};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        const gp_tuning *t = &columns[i];
        add_with_neighbours(&list, 2 * 256 * t->sort_large_rows);
        add_with_neighbours(&list, 2 * 256 * t->sort_large_pair_rows);
        add_with_neighbours(&list, 2 * t->sort_longest_threads * t->sort_large_rows);
    }
    return list;
}

size_list sort_tile_limits(void) {
    size_list list = {0};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        const gp_tuning *t = &columns[i];
        if (t->sort_light_limit > 0) {
            add_with_neighbours(&list, t->sort_light_limit);
            add_with_neighbours(&list,
                                t->sort_light_limit + t->sort_medium_threads * t->sort_medium_rows);
        }
    }
    return list;
}

size_list gpu_count_seam_sizes(void) {
    size_list list = {0};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        add_with_neighbours(&list, columns[i].sort_small_words / 2);
        add_with_neighbours(&list, columns[i].sort_small_words / 4);
    }
    return list;
}
