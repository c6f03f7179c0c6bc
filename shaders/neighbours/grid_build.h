// What the grid's build in C and its kernels agree on.

// Cell coordinates stay exact as floats.
#define MOST_CELLS_AN_AXIS 16777216u

// Lengths between these can be added and inverted.
#define SHORTEST 1e-30f
#define LONGEST 1e30f

// What grid_bounds.comp tells grid_layout.comp: for each of RINGS nested rings of space, a Box and
// then a number of points. Ring 0 is never left out, so its points are not counted.
#define RINGS 16u
#define RING_COUNT_WORD 6u
#define RING_WORDS 7u
