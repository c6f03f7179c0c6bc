/* The control buffer, which every kernel of the library has at binding 0. In words:
 *
 *   0 to 63           the words named below; shaders/lib/control.glsl has those that kernels use
 *   64, 128, ... 512  latched counts, each followed at every fourth word by an indirect dispatch.
 *                     256 bytes apart, so that each can be bound as a uniform block.
 *   576 on            the pool for gp_zeroed, and then as many words that are always 0
 *
 * Each call takes the next words of the pool. When it runs out, the zeros are copied over it.
 * Unlike a kernel, a copy cannot be dropped by conditional rendering. */
#ifndef GPUPRIM_CORE_CONTROL_H
#define GPUPRIM_CORE_CONTROL_H

#include "core/call.h"

enum {
    GP_CONTROL_FAULTS = 0,
    GP_CONTROL_ANSWER = 1, /* for gp_end_and_ask */
    GP_CONTROL_PROBE = 2,  /* the subgroup width, from core/probe.comp */
    GP_CONTROL_JUNK = 3,   /* always junk */
    GP_CONTROL_ZEROS = 4,  /* three words, always 0: a dispatch of no groups */
    GP_CONTROL_SINK = 7,   /* written, and never read */

    GP_SLOT_WORDS = 64,
    GP_SLOTS = 8,
    GP_CONTROL_HEADER_WORDS = (1 + GP_SLOTS) * GP_SLOT_WORDS
};

typedef struct gp_control {
    gp_storage storage;
    uint32_t pool_words;
    uint32_t used_words;
} gp_control;

/* Each may replace the buffer, and keeps the faults. The first sizes the pool for calls that take
 * up to `words`; the second gives it its least size. */
void gp_control_reserve(gp_call *call, uint32_t words);
void gp_control_shrink(gp_call *call);

/* Bytes beyond the least size. */
uint64_t gp_control_growth(const gpuprim_context *gp);

/* The index in the pool of that many zeroed words, which must have been reserved. */
uint32_t gp_control_take(gpuprim_context *gp, uint32_t words);

/* Sets the first `size` bytes of a buffer to one of the constant words. */
void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size);

/* Blocks. 0 after failing the call. */
uint32_t gp_control_read(gp_call *call, uint32_t word);

#endif
