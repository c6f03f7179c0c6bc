/* Views and counts that have passed their checks, or that the library made itself. */
#ifndef GPUPRIM_CORE_VIEW_H
#define GPUPRIM_CORE_VIEW_H

#include "base/arithmetic.h"

#include <stdbool.h>

/* A range of items. All zeros when absent; sizes are bytes. */
typedef struct gp_view {
    uint32_t buffer; /* a GL name, or one of the stand-ins below */
    uint32_t items;
    uint64_t offset;
    uint32_t stride;
    uint32_t item_size;
} gp_view;

#define GP_SCRATCH_BUFFER 0xFFFFFFFFu
#define GP_SPARSE_BUFFER 0xFFFFFFFDu

static inline bool gp_same_place(gp_view a, gp_view b) {
    return a.buffer == b.buffer && a.offset == b.offset;
}

static inline uint64_t gp_span_of(gp_view view) {
    return (uint64_t)view.items * view.stride;
}

/* `items` items of `view`, from `first` on. */
gp_view gp_slice(gp_view view, uint32_t first, uint32_t items);

/* Reinterprets all the bytes that the view spans as packed items of `size`, which must divide its
 * item size and stride. A kernel can then take the stride as a param, which costs no variant. */
gp_view gp_as_items_of(gp_view view, uint32_t size);

typedef struct gp_count {
    uint32_t max;
    uint32_t latch; /* where the control buffer holds the real count; 0 if that is `max` */
} gp_count;

static inline gp_count gp_exactly(uint32_t n) {
    return (gp_count){.max = n};
}

/* The same GPU count, but kernels see it as 0 unless it is above `floor` (at most 65,535). */
gp_count gp_if_above(gp_count count, uint32_t floor);

#endif
