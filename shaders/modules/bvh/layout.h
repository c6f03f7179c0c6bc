// A BVH's buffer, for C and GLSL. It is rows of four words:
//
//   row 0   a node whose first child is the root, and whose second is empty
//   header  the words named below
//   items   in the host's order
//   nodes   the node in slot s is at row NODES + 4 s; slot 0 is unused
//   meshes  only with instances: a table of the first row of each, then copies of their buffers
//
// A link is a row, with GP_BVH_LEAF if an item is there; in a mesh's copy it counts from the copy's
// first row. GP_BVH_NONE links to nothing. The fourth word of a node or an item is its parent's
// row, plus 1 if it is the second child.
//
// A node is (first child, second child, marks, parent), then the children's boxes as twelve floats.
// A triangle is (a, parent), (b, index), (c, 0). A box is (least corner, parent), (greatest corner,
// index). An instance is its box, three rows of its transform, and three of the inverse of its
// linear part. The first of those ends in the first row of its mesh, a multiple of 4.
//
// A flat instance is one whose transform flattens a direction of the mesh. One component of that
// direction is 1: the number of its axis, from 1 to 3, is added to the mesh's row, and the next two
// components end the other rows. The inverse is right only for points of the instance's plane,
// which it takes to the plane through the mesh's origin that is square to the direction.
//
// An item that is never found has GP_BVH_NONE for its index, and an empty box in its parent: from
// +inf to -inf. Any other item's box there is its own, padded (see boxes.glsl). A node's box in its
// parent is exactly the union of its two.

#define GP_BVH_HEADER_ROWS 8u
#define GP_BVH_NODE_ROWS 4u

#define GP_BVH_HEADER_BOUNDS 4 // the root's box, in row 0's node
#define GP_BVH_HEADER_TAG 16
#define GP_BVH_HEADER_KIND 17
#define GP_BVH_HEADER_COUNT 18
#define GP_BVH_HEADER_NODES 19
#define GP_BVH_HEADER_LAST_INDEX 20 // a build's input: a 16-bit index that ends its buffer

// The kinds of items, as bits, and the rows of each. GLSL's #if takes no unsigned number, so it
// needs the bits' places.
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

// A node's marks. Bit o, below 8, is set if a ray should take the second child first when it heads
// into octant o, whose bits are the axes that it runs down.
#define GP_BVH_ONE_ARRIVED 0x100u // only during a refit: one child has written its box
