// The uniforms of a host's kernel, for C and GLSL. Each is a pair of words, gpuprim_host_argN.

#define GP_HOST_ARG_VIEWS 0 // for each of 8 bindings, the first word and the stride in words
#define GP_HOST_ARG_COUNT 8 // the pass's count: its max, and whether it is on the GPU
#define GP_HOST_ARG_PAIRS 9
