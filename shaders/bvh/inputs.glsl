// Copies the host's triangles, boxes or instances into the kernel's block `tree`.
#include "bvh/built.glsl"
#include "bvh/transforms.glsl"

@in source               // vertices, boxes or transforms
@in indices              // optional: of vertices, or of meshes
@in masks                // optional: of instances
@param bool by_columns   // a transform is four columns of four floats, and not three rows
@param uint high_word    // where a box's maximum corner starts
@option KIND, INDEX_SIZE // GP_BVH_TRIANGLES or another kind, and the bytes in a vertex index
@param uint source_count // the vertices or meshes that an index may name
@param uint first_half, halves_apart, whole_words // for 16-bit indices: see gp_halves in src/bvh/build.h
@param uint mesh_table_row                        // for instances

#define LOAD_VEC3(word, i, first)                                                                  \
    uintBitsToFloat(uvec3(word(i, first), word(i, (first) + 1u), word(i, (first) + 2u)))

void store_row(uint row, vec3 floats, uint last) {
    tree_set_quad(row, uvec4(floatBitsToUint(floats), last));
}

// Checks one of the host's indices, and raises a fault if it is not below `end`.
bool in_range(uint index, uint end) {
    if (index >= end) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    return index < end;
}

// Each kind has a copy_item, which stores the item at `row`, sets `box`, and returns whether queries may
// find the item. An item that is not `given` is not read from the host's buffers, and cannot be found.
// `kept` has its words `next` and `levels`.

#if KIND == 1 << GP_BVH_TRIANGLES_BIT

// Indices of 16 bits are read as the halves of words.
uint vertex_of(uint triangle, uint corner) {
#if !HAS_indices
    return 3u * triangle + corner;
#elif INDEX_SIZE == 4
    return indices_word(triangle, corner);
#else
    uint place = first_half + triangle * halves_apart + corner;
    uint word = place / 2u < whole_words ? indices(place / 2u) : tree_header(GP_BVH_HEADER_LAST_INDEX);
    return word >> (place % 2u * 16u) & 0xFFFFu;
#endif
}

bool copy_item(uint item, bool given, uint row, uvec2 kept, out gpm_impl_box box) {
    mat3 corners = mat3(0.0);
    if (given) {
        uvec3 at = uvec3(vertex_of(item, 0u), vertex_of(item, 1u), vertex_of(item, 2u));
        given = in_range(max(max(at.x, at.y), at.z), source_count);
        if (given) {
            corners = mat3(LOAD_VEC3(source_word, at.x, 0u), LOAD_VEC3(source_word, at.y, 0u),
                           LOAD_VEC3(source_word, at.z, 0u));
        }
    }
    uint largest = max(max(gpm_impl_largest_bits(corners[0]), gpm_impl_largest_bits(corners[1])),
                       gpm_impl_largest_bits(corners[2]));
    bool valid = given && largest <= floatBitsToUint(1e37); // so that a query's sums stay finite
    corners = valid ? corners : mat3(0.0);
    store_row(row, corners[0], kept.x);
    store_row(row + 1u, corners[1], valid ? item : GP_BVH_NONE);
    store_row(row + 2u, corners[2], kept.y);
    box = gpm_impl_box_around(corners);
    return valid;
}

#else

// `lasts` has the last words of the two rows.
bool store_box(bool given, uint row, uvec2 lasts, gpm_impl_box box) {
    // A host's box may be infinite, but an instance's box is infinite only if its transform is unusable.
    bool valid = given && gpm_impl_is_box(box, gpm_impl_infinity - (uint(KIND) == GP_BVH_BOXES ? 0u : 1u));
    box = valid ? box : gpm_impl_EMPTY;
    store_row(row, box.low, lasts.x);
    store_row(row + 1u, box.high, valid ? lasts.y : GP_BVH_NONE);
    return valid;
}

#endif

#if KIND == 1 << GP_BVH_BOXES_BIT

bool copy_item(uint item, bool given, uint row, uvec2 kept, out gpm_impl_box box) {
    box = gpm_impl_EMPTY;
    if (given) {
        box = gpm_impl_box(LOAD_VEC3(source_word, item, 0u), LOAD_VEC3(source_word, item, high_word));
    }
    return store_box(given, row, uvec2(kept.x, item), box);
}

#elif KIND == 1 << GP_BVH_INSTANCES_BIT

// Returns the rows of a transform's linear part.
mat3 read_transform(uint item, out uvec3 shift) {
    uvec3 at = by_columns ? uvec3(12u, 13u, 14u) : uvec3(3u, 7u, 11u);
    shift = uvec3(source_word(item, at.x), source_word(item, at.y), source_word(item, at.z));
    mat3 stored = mat3(LOAD_VEC3(source_word, item, 0u), LOAD_VEC3(source_word, item, 4u),
                       LOAD_VEC3(source_word, item, 8u));
    return by_columns ? transpose(stored) : stored;
}

bool copy_item(uint item, bool given, uint row, uvec2 kept, out gpm_impl_box box) {
    uint mesh = given ? indices(item) : 0u;
    uint mask = given && HAS_masks != 0 ? masks(item) : 0xFFFFFFFFu;
    uint root = GP_BVH_NONE;
    box = gpm_impl_EMPTY;
    if (given && in_range(mesh, source_count)) {
        uvec3 shift;
        mat3 rows = read_transform(item, shift);
        uvec4 first = tree_quad(mesh_table_row + 2u * mesh);
        uvec4 second = tree_quad(mesh_table_row + 2u * mesh + 1u);
        gpm_impl_box own = gpm_impl_box(uintBitsToFloat(first.xyz), uintBitsToFloat(second.xyz));
        uint base = first.w; // 0 if the mesh is empty, or if a sparse buffer lost its memory
        mat3 inverse_rows;
        bool regular = invert(rows, inverse_rows);
        mat3 thick_rows = rows;
        vec3 flattened = unflatten(thick_rows, regular, max(abs(own.low), abs(own.high)));
        if (flattened != vec3(0.0)) {
            regular = invert(thick_rows, inverse_rows);
        }
        uvec3 lasts = last_words(base, flattened);
        for (int i = 0; i < 3; i++) {
            store_row(row + 2u + uint(i), rows[i], shift[i]);
            store_row(row + 5u + uint(i), inverse_rows[i], lasts[i]);
        }
        if (regular && base != 0u && gpm_impl_touch(own, own)) {
            box = transform_box(own, rows, uintBitsToFloat(shift));
            root = second.w;
        }
    }
    return store_box(given, row, uvec2(mask, root), box);
}

#endif

uint item_row(uint item) {
    return GP_BVH_ITEM_ROW(uint(KIND), item) + item_shift;
}

// Copies an item, and returns its box: padded, or empty if it is invalid.
gpm_impl_box load_item(uint item, bool given, uvec2 kept) {
    gpm_impl_box box;
    bool valid = copy_item(item, given, item_row(item), kept, box);
    return valid ? gpm_impl_padded(box) : gpm_impl_EMPTY;
}
