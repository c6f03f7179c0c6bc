// The bounds of a leaf, from its items in the kernel's block `tree`: see modules/bvh/layout.h. The kernel
// defines KIND, and CUTS if triangles may be cut. Without it, a piece gets its whole triangle's box.
#include "bvh/corners.glsl"
#include "modules/bvh/boxes.glsl"
#include "modules/bvh/pieces.glsl"

// The padded box of a piece. Together, a triangle's pieces span exactly its own padded box.
gpm_impl_box piece_box(mat3 corners, uint levels, uint piece) {
    vec3 own = vec3(gpm_impl_corner_levels(levels));
    vec2 range = 32.0 * float(piece) + vec2(-0.125, 32.125); // a hit's weights are rounded
    gpm_impl_box box = gpm_impl_EMPTY;
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        float rise = own[to] - own[from];
        if (min(own[from], own[to]) <= range.y && max(own[from], own[to]) >= range.x) {
            precise vec2 ends = rise != 0.0 ? clamp((range - own[from]) / rise, 0.0, 1.0) : vec2(0.0, 1.0);
            precise vec3 one = corners[from] + ends.x * (corners[to] - corners[from]);
            precise vec3 other = corners[from] + ends.y * (corners[to] - corners[from]);
            box = gpm_impl_join(box, gpm_impl_box(min(one, other), max(one, other)));
        }
    }
    // A test's error follows the whole triangle's size, and the ends above are rounded too.
    gpm_impl_box exact = gpm_impl_box_around(corners);
    gpm_impl_box whole = gpm_impl_padded(exact);
    precise vec3 pad = 2.0 * (whole.high - exact.high) + 2.0 * (exact.low - whole.low);
    return gpm_impl_box(max(box.low - pad, whole.low), min(box.high + pad, whole.high));
}

struct Bounds {
    gpm_impl_box box;
    uint extra; // a node's masks, overhang or pile
    uint leaves;
};

// As ints, overhangs are in the order of their values, and a pile is negative.
Bounds join(Bounds a, Bounds b) {
    uint overhang = uint(max(max(int(a.extra), int(b.extra)), 0));
    uint extra = uint(KIND) == GP_BVH_INSTANCES ? a.extra | b.extra : overhang;
    return Bounds(gpm_impl_join(a.box, b.box), extra, a.leaves + b.leaves);
}

// `link` is to the first of triangles that are cut.
Bounds cut_leaf_bounds(uint link) {
    uint first_row = ROW_OF(GP_BVH_INDEX_OF(link));
    gpm_impl_box pieces = gpm_impl_EMPTY;
    gpm_impl_box wholes = gpm_impl_EMPTY;
    for (uint next = link; next != GP_BVH_NONE;) {
        uint row = ROW_OF(GP_BVH_INDEX_OF(next));
        mat3 corners = CORNERS_AT(row);
        if (tree_quad(row + 1u).w != GP_BVH_NONE) {
            pieces = gpm_impl_join(pieces, piece_box(corners, tree_quad(row + 2u).w, GP_BVH_PIECE_OF(link)));
            wholes = gpm_impl_join(wholes, gpm_impl_padded(gpm_impl_box_around(corners)));
        }
        next = tree_quad(row).w;
    }
    if (!gpm_impl_is_met(tree_quad(first_row + 2u).w, link)) {
        return Bounds(pieces, 0u, 1u);
    }
    if (tree_quad(first_row + 1u).w == GP_BVH_NONE) {
        return Bounds(wholes, 0u, 1u);
    }
    float overhang = gpm_impl_largest(max(pieces.low - wholes.low, wholes.high - pieces.high)) * 1.0001;
    return Bounds(pieces, floatBitsToUint(overhang), 1u);
}

Bounds leaf_bounds(uint link) {
    gpm_impl_box box = gpm_impl_EMPTY;
    uint shift = uint(KIND) == GP_BVH_INSTANCES ? tree_word(0u, GP_BVH_HEADER_SHIFT) : 0u;
    for (uint next = link; next != GP_BVH_NONE;) {
        uint row = GP_BVH_ITEM_ROW(uint(KIND), GP_BVH_INDEX_OF(next)) + shift;
        uvec4 first = tree_quad(row);
        uvec4 second = tree_quad(row + 1u);
        uvec4 third = uint(KIND) == GP_BVH_TRIANGLES ? tree_quad(row + 2u) : uvec4(second.xyz, 0u);
        if (CUTS != 0 && third.w != 0u) {
            return cut_leaf_bounds(link);
        }
        if (second.w != GP_BVH_NONE) {
            mat3 corners = mat3(uintBitsToFloat(first.xyz), uintBitsToFloat(second.xyz),
                                uintBitsToFloat(third.xyz));
            box = gpm_impl_join(box, gpm_impl_padded(gpm_impl_box_around(corners)));
        }
        if (uint(KIND) == GP_BVH_INSTANCES) {
            return Bounds(box, second.w != GP_BVH_NONE ? first.w : 0u, 1u);
        }
        next = first.w;
    }
    return Bounds(box, 0u, link != GP_BVH_NONE ? 1u : 0u);
}
