// Reads a triangle from the kernel's block `tree`.
#include "modules/bvh/layout.h"

#define ROW_OF(triangle) GP_BVH_ITEM_ROW(GP_BVH_TRIANGLES, triangle)
#define CORNER_AT(row) uintBitsToFloat(tree_quad(row).xyz)
#define CORNERS_AT(row) mat3(CORNER_AT(row), CORNER_AT((row) + 1u), CORNER_AT((row) + 2u))
