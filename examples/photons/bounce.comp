// Takes each photon to its next surface, where it may land, fly on, or both.
#include "common.glsl"
#include "scene.glsl"

layout(local_size_x = 64) in;

// Bounds the size of the map: see LANDINGS_PER_PHOTON in renderer.c.
const float MAX_SURVIVAL = 0.65;

struct Outcome {
    Photon landed;
    Photon onward;
    uvec2 flags; // whether it has landed, and whether it flies on
};

layout(std430, binding = 5) readonly buffer Flying { Photon flying[]; };
layout(std430, binding = 6) writeonly buffer Outcomes { Outcome outcomes[]; };

float brightest(vec3 colour) {
    return max(max(colour.r, colour.g), max(colour.b, 1e-9));
}

// Russian roulette: a survivor also carries the power of those that were absorbed.
bool scatter(Point p, vec3 incoming, vec3 power, out Photon onward) {
    vec3 reflected = power * p.material.colour;
    bool diffuse = p.material.kind == DIFFUSE;
    float survival = diffuse ? min(brightest(reflected) / brightest(power), MAX_SURVIVAL) : 1.0;
    vec3 direction = diffuse ? random_diffuse(p.normal) : specular_direction(p, incoming);
    onward = make_photon(leave(p, direction), direction, reflected / survival);
    return random() < survival && (!diffuse || dot(direction, p.face_normal) > 0.0);
}

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    seed_random(STREAM_BOUNCE + params.bounce);
    Photon photon = flying[i];
    vec3 direction = normalize(direction_of(photon.load));
    bvec2 flags = bvec2(false);
    Point p;
    if (find_surface(photon.position.xyz, direction, p)) {
        Photon onward;
        flags.x = p.material.kind == DIFFUSE;
        flags.y = scatter(p, direction, power_of(photon.load), onward);
        outcomes[i].landed = Photon(vec4(p.position, 0.0), photon.load);
        outcomes[i].onward = onward;
    }
    outcomes[i].flags = uvec2(flags);
}
