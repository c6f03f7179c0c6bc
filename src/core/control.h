/* The control buffer, which every kernel of the library has at binding 0. In words:
 *
 *   0 to 63           the words named below; shaders/lib/control.glsl has those that kernels use
 *   64, 128, ... 512  latched counts, each followed at every fourth word by an indirect dispatch.
 *                     256 bytes apart, so that each can be bound as a uniform block.
 *   576 on            two equal halves for gp_zeroed: one all zeros, one left dirty by the last
 *                     call that took any
 *
 * Only the GPU knows which half is which, so a call that GL drops leaves them in order. */
#ifndef GPUPRIM_CORE_CONTROL_H
#define GPUPRIM_CORE_CONTROL_H

#include "core/call.h"

enum {
    GP_CONTROL_FAULTS = 0,
    GP_CONTROL_TURN = 1,   /* the last taker's turn, plus its half */
    GP_CONTROL_TAKEN = 2,  /* two words: how much of each half its last taker used */
    GP_CONTROL_ANSWER = 4, /* for gp_end_and_ask */
    GP_CONTROL_PROBE = 5,  /* the subgroup width, from core/probe.comp */
    GP_CONTROL_JUNK = 6,   /* always junk */
    GP_CONTROL_ZEROS = 8,  /* three words, always 0: a dispatch of no groups */

    GP_SLOT_WORDS = 64,
    GP_SLOTS = 8,
    GP_CONTROL_HEADER_WORDS = (1 + GP_SLOTS) * GP_SLOT_WORDS
};

/* Replaces the control buffer by one with halves of that many zeroed words. Keeps the faults. */
void gp_control_resize(gp_call *call, uint32_t half_words);

/* Bytes in both halves. */
uint64_t gp_zeroed_size(const gpuprim_context *gp);

/* Sets the first `size` bytes of a buffer to one of the constant words. */
void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size);

/* Blocks. 0 after failing the call. */
uint32_t gp_control_read(gp_call *call, uint32_t word);

#endif
