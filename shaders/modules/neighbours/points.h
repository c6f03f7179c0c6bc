// The buffer of a grid or a point tree, for C and GLSL. Each part is at a multiple of 256 bytes:
//
//   header   the words named below. Zeros, but for the tag, are an empty structure.
//   records  a quad a slot: x, y, z, index
//   indices  a word a slot
//   table    the grid's cell starts, or the tree's nodes

#define GP_POINT_TREE 0
#define GP_DENSE_GRID 1
#define GP_HASHED_GRID 2

#define GP_DEFAULT_WORK_BUDGET 0xFFFFFFFFu

// A grid's header starts with its gpuprim_grid_layout. Each vector of three starts a quad.
#define GP_HEADER_ORIGIN 0
#define GP_HEADER_CELL_SIZE 3
#define GP_HEADER_FIRST_CELL 4
#define GP_HEADER_CELL_COUNT 7
#define GP_HEADER_LAST_CELL 8
#define GP_HEADER_CELLS_PER_UNIT 11

#define GP_HEADER_COUNT 12
#define GP_HEADER_FINITE_COUNT 13
#define GP_HEADER_TABLE_QUAD 14
#define GP_HEADER_OPAQUE_ZERO 15 // see lib/opaque.glsl
#define GP_HEADER_HASHED 16      // of a grid
#define GP_HEADER_LEAF_SHIFT 16  // of a tree: the log2 of its leaf size
#define GP_HEADER_TAG 17         // no kernel writes it

// A periodic grid wraps from its origin to the period's end. Along other axes the period is 0.
#define GP_HEADER_PERIOD 20
#define GP_HEADER_PERIODIC 23 // whether any axis wraps
#define GP_HEADER_PERIOD_END 24
#define GP_HEADER_PER_PERIOD 28

#define GP_HEADER_WORDS 64
