/* Gives the modules the effect of `precise` without the word, for ANGLE.
 *
 * ANGLE's compiler crashes on a shader that has `precise` anywhere, and assigns to a member of a
 * storage or output block that has an instance name. A host's shader may do that, unseen by the
 * library. So on ANGLE every operand and result in a module's precise declaration goes through
 * gp_rounded, of shaders/lib/rounded.glsl, and no compiler can fuse or reorder the operations:
 *
 *     precise float x = a * b + c;    becomes    float x = R(R(R(a) * R(b)) + R(c));
 *
 * Unlike `precise`, this does not reach into macros or other statements. The library's kernels get
 * the same text as hosts do, so that both round alike. */
#ifndef GPUPRIM_COMPILE_ROUNDING_H
#define GPUPRIM_COMPILE_ROUNDING_H

#include "base/error.h"

/* A copy of the text with the same lines, for the caller to free, or null on an error. It changes
 * each declaration that starts a line with `precise` and has only + - * / and calls, on floats. */
char *gp_replace_precise(gp_error *error, const char *text);

#endif
