// The control buffer, as src/core/control.h lays it out, and how work groups exchange words.

layout(std430, binding = 0) buffer gp_control_block { uint gp_control[]; };

#define GP_CONTROL_FAULTS 0
#define GP_CONTROL_TURN 1
#define GP_CONTROL_TAKEN 2u
#define GP_CONTROL_ANSWER 4
#define GP_CONTROL_PROBE 5
#define GP_CONTROL_HEADER_WORDS 576u

// A word that one work group writes and another reads in the same dispatch goes through these, or
// through other atomics. `coherent` would not do: Mesa's d3d12 driver drops it.
#define gp_send(word, value) atomicExchange(word, value)
#define gp_receive(word) atomicOr(word, 0u)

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

// An even number that tells this call from the last one that took zeroed words.
#define gp_turn gp_args[1].x

// The half that the last taker left alone. This call's first pass becomes the last taker while its
// groups read the word, and they find the same half whether they see that or not.
uint gp_find_half() {
    uint last = gp_control[GP_CONTROL_TURN];
    return (last & ~1u) == gp_turn ? last & 1u : ~last & 1u;
}

uint gp_half = 0u; // set by lib/entry.glsl

#define gp_word_of_half(which, i) gp_control[GP_CONTROL_HEADER_WORDS + (which) * gp_args[1].y + (i)]

// A word that gp_zeroed handed out.
#define gp_zeroed(i) gp_word_of_half(gp_half, i)

// What gp_end_and_ask reads. For one invocation of a call that has taken zeroed words.
void gp_answer(bool yes) {
    gp_control[GP_CONTROL_ANSWER] = gp_turn + (yes ? 1u : 0u);
}
