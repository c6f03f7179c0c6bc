// The control buffer, and how work groups exchange words.
#include "core/control.h"

// A word that one work group writes and another reads in the same dispatch goes through these, or
// through other atomics. `coherent` alone would not do: Mesa's d3d12 driver drops it.
#define gp_send(word, value) atomicExchange(word, value)
#define gp_receive(word) atomicOr(word, 0u)

// A group hands words over by sending them, fencing, and then changing a counter. The specifications
// guarantee that order only if the words' block is coherent, and the group that sees the counter fences
// again before it receives. NVIDIA needs neither: its atomics bypass every cache, and an atomic is not
// issued until those that it depends on have returned.
#if GP_QUIRK_orders_atomics
#define GP_RECEIVED
#define gp_fence_before_receiving()
#else
#define GP_RECEIVED coherent
#define gp_fence_before_receiving() memoryBarrierBuffer()
#endif

// gp_poll reads a word whose old values mean "not yet", for a reader that can manage without it. A stale
// load then costs only time. On NVIDIA, polling with atomics slows sorts and scans by up to a fifth.
#if GP_QUIRK_honours_volatile
#define GP_POLLED coherent volatile
#define gp_poll(word) (word)
#define GP_POLLS_ARE_LOADS true
#else
#define GP_POLLED GP_RECEIVED
#define gp_poll(word) gp_receive(word)
#define GP_POLLS_ARE_LOADS false
#endif

layout(std430, binding = 0) buffer gp_control_block {
    uint gp_control[GP_CONTROL_HEADER_WORDS];
    GP_POLLED uint gp_pool[];
};

void gp_raise(uint fault) {
    atomicOr(gp_control[GP_CONTROL_FAULTS], fault);
}

// The real value of a gp_count. It is 0 unless it is above the count's floor: see core/control.h.
uint gp_count_at(uint max_count, uint latch) {
    uint count = latch == 0u ? max_count : gp_control[latch % GP_LATCH_FLOOR];
    return count > latch / GP_LATCH_FLOOR ? count : 0u;
}

// A word that gp_zeroed handed out.
#define gp_zeroed(i) gp_pool[gp_arg(GP_ARG_ZEROED) + (i)]

// Writes the answer that gp_end_and_wait reads. It includes the call's turn number, as proof that it ran.
void gp_ask_for_more(bool more) {
    gp_control[GP_CONTROL_MORE] = gp_arg(GP_ARG_TURN) + (more ? 1u : 0u);
}

// Records that the call ran, for the gp_receipt that the CPU checks later.
#define gp_sign_receipt() gp_ask_for_more(false)
