// A BVH's buffer, for C and GLSL. It is rows of four words:
//
//   rows 0 to 3  a node whose first child is the root, and whose second is empty
//   rows 4 to 7  the header's other words, named below
//   items        in the host's order
//   nodes        the node in slot s starts at row NODES + 4 s; slot 0 is unused
//   meshes       only with instances: a table of each mesh's first row, then copies of the meshes
//
//             row     word 0         word 1         word 2         word 3
//   node      0       first link     second link    marks          parent
//             1       first.low.x    first.low.y    first.low.z    first.high.x
//             2       first.high.y   first.high.z   second.low.x   second.low.y
//             3       second.low.z   second.high.x  second.high.y  second.high.z
//   triangle  0       a.x            a.y            a.z            parent
//             1       b.x            b.y            b.z            index
//             2       c.x            c.y            c.z            0
//   box       0       low.x          low.y          low.z          parent
//             1       high.x         high.y         high.z         index
//   instance  0, 1    as for a box
//             2 to 4  a row each of the transform's linear part    translation
//             5       row 0 of the linear part's inverse           mesh + axis
//             6, 7    rows 1 and 2 of that inverse                 u in row 6, v in row 7
//
// A link is the child's row, plus GP_BVH_LEAF if the child is an item; GP_BVH_NONE links to
// nothing. `parent` is the parent's row, plus 1 in a second child. In a mesh's copy, both count
// from the copy's first row. `mesh` is that row, a multiple of 4.
//
// `axis`, u and v are 0 unless the instance is flat: its transform flattens a direction of the
// mesh. That direction is (1, u, v), (v, 1, u) or (u, v, 1) for an `axis` of 1, 2 or 3. The inverse
// is then right only for points of the instance's plane, which it maps to the plane through the
// mesh's origin that is perpendicular to the direction.
//
// An item that no query may find has the index GP_BVH_NONE, and its parent holds an empty box for
// it, from +inf to -inf. For any other item the parent holds the item's box, padded (see
// boxes.glsl), and for a node exactly the union of that node's two boxes.

#define GP_BVH_HEADER_ROWS 8u
#define GP_BVH_NODE_ROWS 4u

#define GP_BVH_HEADER_BOUNDS 4 // the root's box, in row 0's node
#define GP_BVH_HEADER_TAG 16
#define GP_BVH_HEADER_KIND 17
#define GP_BVH_HEADER_COUNT 18
#define GP_BVH_HEADER_NODES 19
#define GP_BVH_HEADER_LAST_INDEX 20 // during a build: a 16-bit index that ends the host's buffer

// The kinds of items, as bit flags, and the rows that an item of each takes. GLSL's #if accepts no
// unsigned number, so conditions use the _BIT positions.
#define GP_BVH_TRIANGLES_BIT 0
#define GP_BVH_BOXES_BIT 1
#define GP_BVH_INSTANCES_BIT 2
#define GP_BVH_TRIANGLES (1u << GP_BVH_TRIANGLES_BIT)
#define GP_BVH_BOXES (1u << GP_BVH_BOXES_BIT)
#define GP_BVH_INSTANCES (1u << GP_BVH_INSTANCES_BIT)
#define GP_BVH_ITEM_ROWS(kind)                                                                     \
    (((kind)&GP_BVH_BOXES) != 0u ? 2u : ((kind)&GP_BVH_TRIANGLES) != 0u ? 3u : 8u)

#define GP_BVH_LEAF 0x80000000u
#define GP_BVH_NONE 0xFFFFFFFFu

// A node's marks. Bit o, for o below 8, is set if a ray that heads into octant o should visit the
// second child first. Bits 0, 1 and 2 of o are set where the ray's x, y and z decrease.
#define GP_BVH_ONE_ARRIVED 0x100u // only during a refit: one child has written its box
