// Starts a sample's photons at the lights.
#include "common.glsl"
#include "scene.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 5) writeonly buffer Flying { Photon flying[]; };

Photon from_lamps() {
    vec3 dice = vec3(random(), random(), random());
    LightSample light = sample_light(vec4(dice, params.light_count > 1u ? random() : 0.0));
    return make_photon(light.position, random_diffuse(light.normal), params.lamp_photon * light.tint);
}

// Sunlight enters the scene's box through the three faces that face the sun. A face is chosen in
// proportion to its area as seen from the sun.
Photon from_sun() {
    vec3 faces = abs(params.to_sun) * params.half_size.yzx * params.half_size.zxy;
    float choice = random() * (faces.x + faces.y + faces.z);
    int axis = choice < faces.x ? 0 : choice < faces.x + faces.y ? 1 : 2;
    vec3 place = 2.0 * vec3(random(), random(), random()) - 1.0;
    place[axis] = sign(params.to_sun[axis]);
    return make_photon(place * params.half_size, -params.to_sun, params.sun_photon);
}

void main() {
    uint i = gpuprim_item();
    if (i == 0u) {
        counts.flying = gpuprim_item_count();
        counts.stored = 0u;
    }
    if (i < gpuprim_item_count()) {
        seed_random(STREAM_EMIT);
        flying[i] = SUN && i < params.sun_photons ? from_sun() : from_lamps();
    }
}
