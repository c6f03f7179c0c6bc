// What the grid's build in C and its kernels agree on.

// Cell coordinates stay exact as floats.
#define MOST_CELLS_AN_AXIS 16777216u

// Lengths between these can be added and inverted.
#define SHORTEST 1e-30f
#define LONGEST 1e30f

// Loads that are issued together. To derive the bounds, a tile has this many points for each
// invocation.
#define BATCH 8

// The zeroed words in which the work groups of grid_layout.comp gather their findings: two Boxes,
// and how many groups have finished.
#define FOUND_WHOLE 0u
#define FOUND_BULK 6u
#define FOUND_FINISHED 12u
#define FOUND_WORDS 13u
