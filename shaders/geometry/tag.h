// The word in a structure's header by which its module knows it, for C and GLSL. As a float it is a
// signalling NaN, which no arithmetic gives.
#define GP_TAG_OF(module) (0x7F9B1C00 + (module))
