// The control buffer, as src/core/control.h lays it out, and how work groups exchange words.

// A word that one work group writes and another reads in the same dispatch goes through these, or
// through other atomics. `coherent` would not do: Mesa's d3d12 driver drops it.
#define gp_send(word, value) atomicExchange(word, value)
#define gp_receive(word) atomicOr(word, 0u)

// For a word whose old values mean "not yet", and whose reader has a way on without it. A stale load
// then costs only time. On NVIDIA, polling with atomics slows sorts and scans by up to a fifth.
#if GP_POLLS_BY_LOADS
#define GP_POLLED coherent volatile
#define gp_poll(word) (word)
#else
#define GP_POLLED
#define gp_poll(word) gp_receive(word)
#endif

#define GP_CONTROL_FAULTS 0
#define GP_CONTROL_ANSWER 1
#define GP_CONTROL_PROBE 2
#define GP_CONTROL_HEADER_WORDS 576

layout(std430, binding = 0) buffer gp_control_block {
    uint gp_control[GP_CONTROL_HEADER_WORDS];
    GP_POLLED uint gp_pool[];
};

// As gpuprim_fault.
#define GP_FAULT_COUNT_CLAMPED 1u
#define GP_FAULT_OUTPUT_FULL 2u
#define GP_FAULT_INDEX_RANGE 4u
#define GP_FAULT_WORK_BUDGET 8u
#define GP_FAULT_LOOP_CUT 16u
#define GP_FAULT_SUBGROUP_WIDTH 32u

void gp_raise(uint fault) {
    atomicOr(gp_control[GP_CONTROL_FAULTS], fault);
}

// The real value of a gp_count.
uint gp_count_at(uint max_count, uint slot) {
    return slot == 0u ? max_count : gp_control[slot];
}

// A word that gp_zeroed handed out.
#define gp_zeroed(i) gp_pool[gp_args[1].x + (i)]

// What gp_end_and_ask reads: the call's turn shows that it ran.
void gp_answer(bool yes) {
    gp_control[GP_CONTROL_ANSWER] = gp_args[1].y + (yes ? 1u : 0u);
}
