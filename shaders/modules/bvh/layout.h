// A BVH's buffer, for C and GLSL. It is rows of four words:
//
//   rows 0 to 7  the header, whose words are named below
//   items        in the host's order
//   segments     only after a build in segments: two rows for each, and for the end of the last
//   nodes        from row NODES on, four rows each
//
// A BVH of instances also has a copy of each BVH that its build listed, and a table of their
// meshes. Those lie wherever there was room, and so do its items and nodes: see src/bvh/places.c.
//
//             row     word 0         word 1         word 2         word 3
//   node      0       link 0         link 1         link 2         link 3
//             1       centre.x       centre.y       centre.z       exponents, size
//             2       lows.x         lows.y         lows.z         overhang, pile or masks
//             3       highs.x        highs.y        highs.z        parent
//   triangle  0       a.x            a.y            a.z            next
//             1       b.x            b.y            b.z            index
//             2       c.x            c.y            c.z            levels
//   box       0       low.x          low.y          low.z          next
//             1       high.x         high.y         high.z         index
//   instance  0       low.x          low.y          low.z          mask
//             1       high.x         high.y         high.z         root
//             2 to 4  a row each of the transform's linear part    translation
//             5       row 0 of the linear part's inverse           mesh + axis
//             6, 7    rows 1 and 2 of that inverse                 u in row 6, v in row 7
//   segment   0       low.x          low.y          low.z          its first triangle
//             1       high.x         high.y         high.z         root
//   mesh      0, 1    as for a segment, but with `mesh` in place of the first triangle
//
// Links. A link to a node is its row. A link to a leaf is GP_BVH_LEAF plus the index of its first
// item, whose `next` is a link to the rest of the leaf. GP_BVH_NONE links to nothing, and comes
// after a node's other links. `parent` is the parent's row plus the number of its link to this
// node, or GP_BVH_NONE in the root. Each segment is a subtree. Its root, and each node above that,
// has GP_BVH_TOP in `parent` too.
//
// Boxes. Signed byte i of `lows` and of `highs` gives a side of child i's box, as centre + byte *
// step. Along axis a, the step is the power of two that has byte a of `exponents` as its float's
// exponent. A child's box holds the boxes of all the items below it, padded (see boxes.glsl). An
// empty box has its low bytes above its high bytes. An item that no query may find has the index
// GP_BVH_NONE, and an empty box.
//
// Sizes. `size` is the byte after the exponents. It gives the number of leaves below the node,
// rounded down to half an octave: 2, 3, 4, 5 and 6 stand for 2, 3, 4, 6 and 8 leaves, and so on.
// Its top two bits are 0 between calls.
//
// Pieces. A thorough build may cut a triangle into pieces. `levels` is 0 for a whole triangle.
// Otherwise it gives each corner a level of 10 bits, and so by interpolation each point. Piece p
// has the points from level 32 p up to 32 (p + 1), wherever the corners move. A link to it has p
// above the index, and its box is that of those points only. Triangles that lie side by side are
// cut together, and each of their leaves has the same piece of them all. All but the first of them
// have GP_BVH_FOLLOWS in `levels`.
//
// Walks look for whole triangles' boxes, and meet them in one leaf: that of the first triangle's
// middle piece. So `overhang` is how far, at most, a triangle below the node reaches beyond that
// leaf's box. If the first triangle is invalid, that box is around the whole of the others.
//
// Piles. A node with no overhang is a pile if the triangles below it are all valid, and have equal
// corners in the same order. In place of the overhang it has `pile`, a link to the lowest of them.
// That one wins every tie, so a query for the nearest need not test the others. The link has
// GP_BVH_NO_AREA too if two corners are equal, so that no ray can hit the pile.
//
// Instances. Each has a leaf to itself. In a mesh's copy, rows count from the copy's first row.
// `mesh` is that row, a multiple of 4, and `root` links to the mesh's root. In an instance that no
// query may find, `root` is GP_BVH_NONE. A node's `masks` has every bit of the masks below it.
//
// Flat instances. `axis`, u and v are 0 unless the instance is flat: its transform flattens a
// direction of the mesh. That direction is (1, u, v), (v, 1, u) or (u, v, 1) for an `axis` of 1, 2
// or 3. The inverse is then right only for points of the instance's plane, which it maps to the
// plane through the mesh's origin that is perpendicular to the direction.

#define GP_BVH_HEADER_ROWS 8u
#define GP_BVH_NODE_ROWS 4u

#define GP_BVH_HEADER_ROOT 0 // a link
#define GP_BVH_HEADER_NODE_COUNT 1
#define GP_BVH_HEADER_FAR 2    // a float: from this far away, rays project the boxes
#define GP_BVH_HEADER_BOUNDS 4 // six floats: exactly the union of the items' padded boxes
#define GP_BVH_HEADER_TAG 16
#define GP_BVH_HEADER_KIND 17
#define GP_BVH_HEADER_COUNT 18
#define GP_BVH_HEADER_NODES 19
#define GP_BVH_HEADER_LAST_INDEX 20 // during a build: a 16-bit index that ends the host's buffer
#define GP_BVH_HEADER_SEGMENTS 21   // how many
#define GP_BVH_HEADER_SHIFT 22 // the rows between the header and the items; 0 but for instances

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
#define GP_BVH_ITEM_ROW(kind, index) (GP_BVH_HEADER_ROWS + GP_BVH_ITEM_ROWS(kind) * (index))
#define GP_BVH_SEGMENT_ROW(node_row, segments, index) ((node_row)-2u * ((segments) + 1u - (index)))

#define GP_BVH_LEAF 0x80000000u
#define GP_BVH_TOP 0x80000000u
#define GP_BVH_FOLLOWS 0x40000000u
#define GP_BVH_NO_AREA 0x40000000u
#define GP_BVH_NONE 0xFFFFFFFFu

// The parts of a link to a leaf. They are enough for a buffer of GP_BVH_MOST_ROWS.
#define GP_BVH_INDEX_BITS 26u
#define GP_BVH_INDEX_OF(link) ((link) & ((1u << GP_BVH_INDEX_BITS) - 1u))
#define GP_BVH_PIECE_OF(link) ((link) >> GP_BVH_INDEX_BITS & 31u)
#define GP_BVH_MOST_ROWS (1u << 28u)
