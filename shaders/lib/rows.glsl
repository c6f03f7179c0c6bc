// For kernels in which each invocation keeps ROW_COUNT rows of a tile in registers.
#define GP_UNROLL_COUNT ROW_COUNT
#include "lib/unroll.glsl"

const uint ROWS = uint(ROW_COUNT);

// Runs the statement for each `row`.
#define EACH_ROW(s) GP_WRITTEN_OUT(row, s)
