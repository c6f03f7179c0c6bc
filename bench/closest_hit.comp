// Traces as a host's kernel would: one call of the BVH's module for each invocation.
layout(local_size_x = 64) in;

struct Ray {
    vec3 origin;
    float t_min;
    vec3 direction;
    float t_max;
};

layout(std430, binding = 0) readonly buffer ray_block { Ray rays[]; };
layout(std430, binding = 1) writeonly buffer hit_block { uvec4 hits[]; };

void main() {
    uint i = gpuprim_item();
    if (i < gpuprim_item_count()) {
        Ray ray = rays[i];
        scene_hit hit = scene_closest_hit(ray.origin, ray.direction, ray.t_min, ray.t_max);
        hits[i] = uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));
    }
}
