// The uniforms of a host's kernel, for C and GLSL. Each is a pair of words, gpuprim_host_argN.

#define GP_HOST_ARG_VIEWS 0 // for each of 8 bindings, the first word and the stride in words
// The most items that the pass can have. Then, if its count is on the GPU, the items for each one
// of that count, or else 0.
#define GP_HOST_ARG_COUNT 8
#define GP_HOST_ARG_EXTENT 9 // two pairs: x, y and z, which are all 0 if the pass has a count
#define GP_HOST_ARG_PAIRS 11
