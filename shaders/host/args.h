// The pairs of words in gpuprim_args, the uniform of a host's kernel, for C and GLSL.

#define GP_HOST_ARG_COUNT 0 // its max, and whether it is on the GPU
#define GP_HOST_ARG_VIEWS 1 // for each of 8 bindings, the first word and the stride in words
#define GP_HOST_ARG_PAIRS 9
