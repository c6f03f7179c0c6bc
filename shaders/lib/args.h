// The words of gp_args, the one uniform of the library's kernels, for C and GLSL.

#define GP_MAX_BLOCKS 7 // the control buffer is the eighth
#define GP_MAX_PARAM_WORDS 32

#define GP_ARG_COUNT_MAX 0
#define GP_ARG_COUNT_LATCH 1
#define GP_ARG_MAX_GROUPS 2
#define GP_ARG_OPAQUE_ZERO 3                        // see opaque.glsl
#define GP_ARG_ZEROED 4                             // the call's first word in the pool
#define GP_ARG_TURN 5                               // see gp_ask_for_more
#define GP_ARG_BLOCK(binding) (6u + 2u * (binding)) // its first word, then its stride in words
#define GP_ARG_PARAMS 24
#define GP_ARG_WORDS (GP_ARG_PARAMS + GP_MAX_PARAM_WORDS)

// After its few params, core/count.comp gets the tile and max_groups of each indirect dispatch.
#define GP_ARG_DISPATCHES (GP_ARG_PARAMS + 4)
#define GP_MAX_DISPATCHES ((GP_ARG_WORDS - GP_ARG_DISPATCHES) / 2)
