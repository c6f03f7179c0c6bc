// gp_rounded(x) is x, but the compiler cannot know that. So it must round x to a float, and cannot merge
// the operation that gave x with one that takes it. src/compile/rounding.h says where this is used.

// Nothing sets this uniform, so it is 0. A word of the structure would not serve a host's shader, which
// may call P_nearest_on with no buffer bound.
#ifndef GP_OPAQUE_ZERO
uniform uint gp_zero;
#define GP_OPAQUE_ZERO gp_zero
#endif

// An OR, since two XORs in a row would cancel.
#define GP_HIDDEN(x) uintBitsToFloat(floatBitsToUint(x) | GP_OPAQUE_ZERO)

float gp_rounded(float x) { return GP_HIDDEN(x); }
vec2 gp_rounded(vec2 x) { return GP_HIDDEN(x); }
vec3 gp_rounded(vec3 x) { return GP_HIDDEN(x); }
vec4 gp_rounded(vec4 x) { return GP_HIDDEN(x); }
mat3 gp_rounded(mat3 x) { return mat3(GP_HIDDEN(x[0]), GP_HIDDEN(x[1]), GP_HIDDEN(x[2])); }
