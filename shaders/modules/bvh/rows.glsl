// Reads a BVH's buffer: see layout.h. In these files, `base` is the first row of a mesh's copy, or 0.

#include "modules/bvh/boxes.glsl"
#include "modules/bvh/layout.h"
#include "modules/stored_rows.glsl"

// For lib/opaque.glsl: the count's top bit, which is 0. It is at most 1 if a host bound the wrong buffer.
#ifndef GP_OPAQUE_ZERO
#define GP_OPAQUE_ZERO (gpm_impl_header(GP_BVH_HEADER_COUNT) >> 31u)
#endif
#include "lib/opaque.glsl"

// The kinds of BVH that the shader serves. A kernel that knows its BVH's kind defines gpm_impl_KIND as that,
// which drops the code for the others.
#ifdef gpm_impl_KIND
#define gpm_impl_KINDS uint(gpm_impl_KIND)
#define gpm_impl_kind() uint(gpm_impl_KIND)
#else
#define gpm_impl_KINDS (GP_BVH_TRIANGLES | GP_BVH_BOXES | GP_BVH_INSTANCES)
#define gpm_impl_kind() gpm_impl_header(GP_BVH_HEADER_KIND)
#endif
#define gpm_impl_SURFACES (gpm_impl_KINDS & ~GP_BVH_BOXES)
#define gpm_impl_MAY_BE_INSTANCED ((gpm_impl_KINDS & GP_BVH_INSTANCES) != 0u)

// Whether the buffer is a BVH of one of those kinds, and has not lost its memory.
bool gpm_impl_holds(uint kinds) {
    // llvmpipe also runs loops in lanes that hold no invocation, where a load gives zeros unless its
    // address is constant. A node of zeros is its own child, so those lanes would loop forever if they
    // saw the tag. The opaque address hides it from them.
    uint tag = gpm_impl_row(gp_opaque(uint(GP_BVH_HEADER_TAG / 4)))[GP_BVH_HEADER_TAG % 4];
    kinds = tag == uint(gpm_impl_TAG) ? kinds : 0u;
    return (gpm_impl_header(GP_BVH_HEADER_KIND) & kinds) != 0u;
}

// Whether a finished query's result can be trusted: no loop was cut, and the buffer is a valid BVH.
bool gpm_impl_is_sound(uint kinds) {
    return gp_loops_are_whole() && gpm_impl_holds(kinds);
}

vec4 gpm_impl_floats(uint row) {
    return uintBitsToFloat(gpm_impl_row(row));
}

mat3x4 gpm_impl_three_rows(uint row) {
    return mat3x4(gpm_impl_floats(row), gpm_impl_floats(row + 1u), gpm_impl_floats(row + 2u));
}

gpm_impl_box gpm_impl_bounds() {
    vec4 start = gpm_impl_floats(uint(GP_BVH_HEADER_BOUNDS / 4));
    return gpm_impl_box(start.xyz, vec3(start.w, gpm_impl_floats(uint(GP_BVH_HEADER_BOUNDS / 4 + 1)).xy));
}

uint gpm_impl_item_row(uint kind, uint index) {
    uint shift = kind == GP_BVH_INSTANCES ? gpm_impl_header(GP_BVH_HEADER_SHIFT) : 0u;
    return GP_BVH_ITEM_ROW(kind, index) + shift;
}

// Whether the item at that row is valid, so that queries may find it.
bool gpm_impl_is_item(uint row) {
    return gpm_impl_row(row + 1u).w != gpm_NONE;
}

uint gpm_impl_levels_at(uint row) {
    return gpm_impl_row(row + 2u).w;
}

gpm_impl_box gpm_impl_item_box(uint row) {
    if (gpm_impl_kind() == GP_BVH_TRIANGLES) {
        return gpm_impl_box_around(mat3(gpm_impl_three_rows(row)));
    }
    return gpm_impl_box(gpm_impl_floats(row).xyz, gpm_impl_floats(row + 1u).xyz);
}

// Parts of the instance at that row. Matrices hold rows as GLSL columns, so apply them as `v * rows`.
mat3x4 gpm_impl_transform_rows(uint row) {
    return gpm_impl_three_rows(row + 2u);
}

mat3 gpm_impl_inverse_rows(uint row) {
    return mat3(gpm_impl_three_rows(row + 5u));
}

uint gpm_impl_mask_at(uint row) {
    return gpm_impl_row(row).w;
}

uint gpm_impl_mesh_root(uint row) {
    return gpm_impl_row(row + 1u).w;
}

uint gpm_impl_mesh_base(uint row) {
    return gpm_impl_row(row + 5u).w & ~3u;
}

bool gpm_impl_is_flat(uint row) {
    return (gpm_impl_row(row + 5u).w & 3u) != 0u;
}

// The direction of its mesh that a flat instance flattens.
vec3 gpm_impl_flattened(uint row) {
    uint axis = gpm_impl_row(row + 5u).w & 3u;
    vec3 direction = vec3(1.0, gpm_impl_floats(row + 6u).w, gpm_impl_floats(row + 7u).w);
    direction = axis == 2u ? direction.zxy : direction;
    return axis == 3u ? direction.yzx : direction;
}
