// The words of the control buffer, for C and GLSL. Every kernel of the library has it at binding 0.
//
//   0 to 63           the words named below
//   64, 128, ... 512  latches: a count, then at every fourth word an indirect dispatch. They are
//                     256 bytes apart, so that each can be bound as a uniform block.
//   576 on            the pool for gp_zeroed, and then as many words that are always 0

#define GP_CONTROL_FAULTS 0
#define GP_CONTROL_MORE 1  // see gp_ask_for_more
#define GP_CONTROL_PROBE 2 // the subgroup width, from probe.comp
#define GP_CONTROL_JUNK 3  // a nonzero pattern, for filling scratch with junk
#define GP_CONTROL_ZEROS 4 // three words, always 0: a dispatch of no groups
#define GP_CONTROL_SINK 7  // takes writes that must go somewhere; its value is junk

#define GP_LATCHES 8
#define GP_LATCH_WORDS 64
// A gp_count's `latch` is the latch's place plus its floor times this: see gp_if_above.
#define GP_LATCH_FLOOR 65536u
#define GP_LATCH_DISPATCH(latch, i) ((latch) + 4u * ((i) + 1u))

#define GP_CONTROL_HEADER_WORDS ((1 + GP_LATCHES) * GP_LATCH_WORDS)
