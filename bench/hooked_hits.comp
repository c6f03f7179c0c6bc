// Traces as a host's wavefront kernel would: the BVH's module runs the loop, with a hook that accepts all.
layout(local_size_x = 64) in;

layout(std430, binding = 0) readonly buffer ray_block { vec4 rays[]; };
layout(std430, binding = 1) writeonly buffer hit_block { uvec4 hits[]; };

// The compiler cannot know that no triangle has this index.
bool is_opaque(uint triangle, vec2 weights, float t) {
    return triangle != GPUPRIM_NONE - gpuprim_item_count();
}

scene_ray load(uint item) {
    vec4 origin = rays[2u * item];
    vec4 direction = rays[2u * item + 1u];
    return scene_ray(origin.xyz, origin.w, direction.xyz, direction.w, 0u);
}

void store(uint item, scene_hit hit) {
    hits[item] = uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));
}

void main() {
    scene_closest_hits(load, store);
}
