// The ray tree's buffer, for C and GLSL. It is rows of four words:
//
//   header     the words named below, and zeros
//   triangles  in the host's order, each (a, n.x), (b, n.y), (c, n.z) with n = (b - a) x (c - a)
//   nodes      (plane, lower child's plane, upper child's plane, their axes as 1, 2 or 4 in three
//              nibbles), (links to the four grandchildren). A child that is a leaf stands twice.
//   leaves     for each axis (min, max, rope below, rope above); then the triangles' indices, the
//              last with its top bit set
//
// Cells are half open, [min, max), and never flat.

#define GP_RAY_HEADER_ROWS 4u
#define GP_RAY_TRIANGLE_ROWS 3u
#define GP_RAY_NODE_ROWS 2u
#define GP_RAY_CELL_ROWS 3u // of a leaf, before its triangles

#define GP_RAY_HEADER_MIN 0 // three floats: the root's cell
#define GP_RAY_HEADER_ROOT 3
#define GP_RAY_HEADER_MAX 4
#define GP_RAY_HEADER_TRIANGLES 7
#define GP_RAY_HEADER_TAG 8

// A link is 4 * row + one of these kinds.
#define GP_RAY_LINK_NODE 0u
#define GP_RAY_LINK_EMPTY_LEAF 1u
#define GP_RAY_LINK_FULL_LEAF 2u

#define GP_RAY_NONE 0xFFFFFFFFu // as a link: out of the tree
#define GP_RAY_LAST_IN_LEAF 0x80000000u
