// Reads an item of the host's, of the kind KIND, and writes it to the tree.

#include "modules/bvh/boxes.glsl"
#include "modules/bvh/layout.h"

#define LOAD_VEC3(word, i, first)                                                                  \
    uintBitsToFloat(uvec3(word(i, first), word(i, (first) + 1u), word(i, (first) + 2u)))

void store_row(uint row, vec3 floats, uint last) {
    tree_set_quad(row, uvec4(floatBitsToUint(floats), last));
}

// An index of the host's must be below `end`.
bool in_range(uint index, uint end) {
    if (index >= end) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    return index < end;
}

// Each copy_item gives the item's box, and whether it can be found. One that is not `given` is not
// even read.

#if KIND == 1 << GP_BVH_TRIANGLES_BIT

// Indices of 16 bits are read as the halves of words.
uint vertex_of(uint triangle, uint corner) {
#if !HAS_indices
    return 3u * triangle + corner;
#elif INDEX_SIZE == 4
    return indices_word(triangle, corner);
#else
    uint place = FIRST_HALF + triangle * HALVES_APART + corner;
    uint word = place / 2u < WHOLE_WORDS ? indices(place / 2u) : tree_word(0u, GP_BVH_HEADER_LAST_INDEX);
    return word >> (place % 2u * 16u) & 0xFFFFu;
#endif
}

bool copy_item(uint item, bool given, uint row, uint parent, out gpm_impl_box box) {
    mat3 corners = mat3(0.0);
    if (given) {
        uvec3 at = uvec3(vertex_of(item, 0u), vertex_of(item, 1u), vertex_of(item, 2u));
        given = in_range(max(max(at.x, at.y), at.z), SOURCE_COUNT);
        if (given) {
            corners = mat3(LOAD_VEC3(source_word, at.x, 0u), LOAD_VEC3(source_word, at.y, 0u),
                           LOAD_VEC3(source_word, at.z, 0u));
        }
    }
    uint largest = max(max(gpm_impl_largest_bits(corners[0]), gpm_impl_largest_bits(corners[1])),
                       gpm_impl_largest_bits(corners[2]));
    bool valid = given && largest <= floatBitsToUint(1e37); // so that a query's sums stay finite
    corners = valid ? corners : mat3(0.0);
    store_row(row, corners[0], parent);
    store_row(row + 1u, corners[1], valid ? item : GP_BVH_NONE);
    store_row(row + 2u, corners[2], 0u);
    box = gpm_impl_box_around(corners);
    return valid;
}

#else

bool store_box(uint item, bool given, uint row, uint parent, gpm_impl_box box) {
    bool valid = given && gpm_impl_is_box(box, gpm_impl_infinity - 1u);
    box = valid ? box : gpm_impl_EMPTY;
    store_row(row, box.low, parent);
    store_row(row + 1u, box.high, valid ? item : GP_BVH_NONE);
    return valid;
}

#endif

#if KIND == 1 << GP_BVH_BOXES_BIT

bool copy_item(uint item, bool given, uint row, uint parent, out gpm_impl_box box) {
    box = gpm_impl_EMPTY;
    if (given) {
        box = gpm_impl_box(LOAD_VEC3(source_word, item, 0u), LOAD_VEC3(source_word, item, 3u));
    }
    return store_box(item, given, row, parent, box);
}

#elif KIND == 1 << GP_BVH_INSTANCES_BIT

// False if the determinant is lost in its own rounding. The rows are scaled first, so that it neither
// overflows nor vanishes.
bool invert(mat3 rows, out mat3 inverse_rows) {
    vec3 scales =
        vec3(gpm_impl_scale_of(rows[0]), gpm_impl_scale_of(rows[1]), gpm_impl_scale_of(rows[2]));
    vec3 a = rows[0] * scales.x;
    vec3 b = rows[1] * scales.y;
    vec3 c = rows[2] * scales.z;
    float volume = dot(a, cross(b, c));
    float terms = dot(abs(a), abs(b.yzx * c.zxy) + abs(b.zxy * c.yzx));
    inverse_rows = transpose(mat3(cross(b, c) / volume * scales.x, cross(c, a) / volume * scales.y,
                                  cross(a, b) / volume * scales.z));
    uint largest = 0u;
    for (int i = 0; i < 3; i++) {
        largest = max(largest, gpm_impl_largest_bits(rows[i]));
        largest = max(largest, gpm_impl_largest_bits(inverse_rows[i]));
    }
    return abs(volume) > 5e-7 * terms && largest < gpm_impl_infinity;
}

// The copy of a mesh that lost its memory has no tag.
bool is_mesh(uint base) {
    return tree_word(base, GP_BVH_HEADER_TAG) == TAG;
}

// With room for the rounding of this, and of a ray on its way into the mesh's space.
gpm_impl_box transform_box(gpm_impl_box box, mat3 rows, vec3 shift) {
    mat3 sizes = mat3(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    vec3 centre = (box.low * 0.5 + box.high * 0.5) * rows + shift;
    vec3 halves = (box.high * 0.5 - box.low * 0.5) * sizes;
    halves += (max(abs(box.low), abs(box.high)) * sizes + abs(shift)) * 1e-6;
    return gpm_impl_box(centre - halves, centre + halves);
}

bool copy_item(uint item, bool given, uint row, uint parent, out gpm_impl_box box) {
    uint mesh = 0u;
#if HAS_indices
    mesh = given ? indices(item) : 0u;
#endif
    box = gpm_impl_EMPTY;
    if (given && in_range(mesh, SOURCE_COUNT)) {
        mat3 rows = mat3(LOAD_VEC3(source_word, item, 0u), LOAD_VEC3(source_word, item, 4u),
                         LOAD_VEC3(source_word, item, 8u));
        uvec3 shift = uvec3(source_word(item, 3u), source_word(item, 7u), source_word(item, 11u));
        uint base = min(tree_word(MESH_TABLE_ROW, mesh), END_ROW - GP_BVH_HEADER_ROWS);
        mat3 inverse_rows;
        bool regular = invert(rows, inverse_rows);
        for (int i = 0; i < 3; i++) {
            store_row(row + 2u + uint(i), rows[i], shift[i]);
            store_row(row + 5u + uint(i), inverse_rows[i], i == 0 ? base : 0u);
        }
        gpm_impl_box own = gpm_impl_box(LOAD_VEC3(tree_word, base, uint(GP_BVH_HEADER_BOUNDS)),
                                        LOAD_VEC3(tree_word, base, uint(GP_BVH_HEADER_BOUNDS + 3)));
        if (regular && is_mesh(base) && gpm_impl_touch(own, own)) {
            box = transform_box(own, rows, uintBitsToFloat(shift));
        }
    }
    return store_box(item, given, row, parent, box);
}

#endif

uint item_row(uint item) {
    return GP_BVH_HEADER_ROWS + GP_BVH_ITEM_ROWS(uint(KIND)) * item;
}

// Gives the box that the item has in its parent.
gpm_impl_box load_item(uint item, bool given, uint parent) {
    gpm_impl_box box;
    bool valid = copy_item(item, given, item_row(item), parent, box);
    return valid ? gpm_impl_padded(box) : gpm_impl_EMPTY;
}
