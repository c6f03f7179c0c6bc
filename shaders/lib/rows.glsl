// For kernels in which each invocation keeps ROW_COUNT rows of a tile in registers. EACH_ROW(statement)
// runs it for each `row`: written out, except for llvmpipe, which compiles a loop much faster.
#define GP_UNROLL_COUNT ROW_COUNT
#include "lib/unroll.glsl"

const uint ROWS = uint(ROW_COUNT);

#if GP_LOOP_LIMIT
#define EACH_ROW(s) for (uint row = 0u; row < GP_ROLLED(ROWS); row++) { s; }
#else
#define EACH_ROW(s) GP_UNROLL(row, s)
#endif
