// Starts a frame's photons at the lights.
#include "common.glsl"
#include "scene.glsl"

layout(std430, binding = 5) writeonly buffer Flying { Photon flying[]; };

void main() {
    uint i = gpuprim_item();
    if (i == 0u) {
        counts.flying = gpuprim_item_count();
        counts.stored = 0u;
    }
    if (i < gpuprim_item_count()) {
        seed_random(STREAM_EMIT);
        LightSample light = sample_light(vec3(random(), random(), random()));
        flying[i] = make_photon(light.position, random_diffuse(light.normal), light.tint);
    }
}
