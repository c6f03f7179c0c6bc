// A BVH's triangles and instances, by their indices.

#include "modules/bvh/rows.glsl"

uint gpm_item_count() {
    return gpm_impl_holds(gpm_impl_KINDS) ? gpm_impl_header(GP_BVH_HEADER_COUNT) : 0u;
}

// The row of an instance that can be found, or gpm_NONE.
uint gpm_impl_instance_row(uint instance) {
    uint row = gpm_impl_item_row(GP_BVH_INSTANCES, instance);
    bool exists = gpm_impl_holds(GP_BVH_INSTANCES) && instance < gpm_item_count();
    return exists && gpm_impl_is_item(row) ? row : gpm_NONE;
}

mat4x3 gpm_transform(uint instance) {
    uint row = gpm_impl_instance_row(instance);
    if (row == gpm_NONE) {
        return mat4x3(instance == 0u && gpm_impl_holds(GP_BVH_TRIANGLES) ? 1.0 : 0.0);
    }
    return transpose(gpm_impl_transform_rows(row));
}

mat3 gpm_impl_mesh_corners(uint base, uint triangle) {
    uint count = gpm_impl_row(base + uint(GP_BVH_HEADER_COUNT / 4))[GP_BVH_HEADER_COUNT % 4];
    if (triangle >= count) {
        return mat3(0.0);
    }
    return mat3(gpm_impl_three_rows(base + gpm_impl_item_row(GP_BVH_TRIANGLES, triangle)));
}

mat3 gpm_corners(uint triangle) {
    return gpm_impl_holds(GP_BVH_TRIANGLES) ? gpm_impl_mesh_corners(0u, triangle) : mat3(0.0);
}

mat3 gpm_corners(uint instance, uint triangle) {
    uint row = gpm_impl_instance_row(instance);
    if (row == gpm_NONE) {
        return instance == 0u ? gpm_corners(triangle) : mat3(0.0);
    }
    mat3 own = gpm_impl_mesh_corners(gpm_impl_mesh_base(row), triangle);
    float exists = own == mat3(0.0) ? 0.0 : 1.0;
    return transpose(gpm_impl_transform_rows(row)) *
           mat3x4(vec4(own[0], exists), vec4(own[1], exists), vec4(own[2], exists));
}

vec3 gpm_impl_unit(vec3 v) {
    return gpm_impl_largest(v) > 0.0 ? normalize(v * gpm_impl_scale_of(v)) : vec3(0.0);
}

// `precise` keeps the cross product from being fused, so that two equal edges give exactly 0.
vec3 gpm_impl_normal_of(mat3 corners) {
    vec3 ab = corners[1] - corners[0];
    vec3 ac = corners[2] - corners[0];
    ab *= gpm_impl_scale_of(ab);
    ac *= gpm_impl_scale_of(ac);
    precise vec3 normal = ab.yzx * ac.zxy - ab.zxy * ac.yzx;
    return gpm_impl_unit(normal);
}

vec3 gpm_normal(uint triangle) {
    return gpm_impl_normal_of(gpm_corners(triangle));
}

vec3 gpm_normal(uint instance, uint triangle) {
    uint row = gpm_impl_instance_row(instance);
    if (row == gpm_NONE) {
        return instance == 0u ? gpm_normal(triangle) : vec3(0.0);
    }
    vec3 own = gpm_impl_normal_of(gpm_impl_mesh_corners(gpm_impl_mesh_base(row), triangle));
    if (gpm_impl_is_flat(row)) {
        own = gpm_impl_flattened(row) * sign(dot(gpm_impl_flattened(row), own));
    }
    return gpm_impl_unit(gpm_impl_inverse_rows(row) * own);
}
