// Fits a plane to each point's nearest neighbours, and sizes its splat by their spacing.
#include "splat.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) buffer Splats { Splat splats[]; };
layout(std430, binding = 1) readonly buffer Neighbours { uint neighbours[]; };

GPUPRIM_PARAMS {
    uint k;
    float max_radius; // without a limit, an isolated point would become a huge disc
    float radius_scale;
} params;

const uint NONE = 0xFFFFFFFFu;

// Returns the direction of least variance. That is the dominant eigenvector of the covariance's
// adjugate, and squaring the adjugate repeatedly makes its columns converge to it.
vec3 flattest_direction(mat3 covariance) {
    float trace = covariance[0].x + covariance[1].y + covariance[2].z;
    if (!(trace > 1e-30)) {
        return vec3(0.0, 1.0, 0.0);
    }
    // Points on a line fit many planes. A small bias picks the one whose normal is most upright.
    mat3 c = covariance / trace + 2e-4 * mat3(1.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0);
    mat3 m = mat3(cross(c[1], c[2]), cross(c[2], c[0]), cross(c[0], c[1]));
    for (int i = 0; i < 5; i++) {
        m /= m[0].x + m[1].y + m[2].z;
        m *= m;
    }
    return normalize(m[0].x > max(m[1].y, m[2].z) ? m[0] : m[1].y > m[2].z ? m[1] : m[2]);
}

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    vec3 position = splats[i].position;
    vec3 sum = vec3(0.0);
    mat3 products = mat3(0.0);
    float count = 0.0, reach = 0.0;
    for (uint j = i * params.k; j < (i + 1u) * params.k && neighbours[j] != NONE; j++) {
        vec3 delta = splats[neighbours[j]].position - position;
        sum += delta;
        products += outerProduct(delta, delta);
        count += 1.0;
        reach = length(delta);
    }
    count = max(count, 1.0);
    splats[i].normal = flattest_direction(products - outerProduct(sum, sum) / count);
    // The neighbours share a disc of radius `reach`, so their spacing goes as reach / sqrt(count).
    splats[i].radius = params.radius_scale * min(3.0 * reach / sqrt(count), params.max_radius);
}
