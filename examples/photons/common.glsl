// What every kernel of the photon mapper shares. renderer.h mirrors the two blocks.

GPUPRIM_PARAMS {
    vec3 eye;
    uint samples;
    vec3 forward;
    uint bounce;
    vec3 right;
    uint width;
    vec3 up;
    uint height;
    float light_power;
    float photon_flux; // the flux of a photon whose power is 1
    float max_radius;
    uint light_count;
    vec3 to_sun;
    uint sun_photons;
    vec3 sunlight;
    float lamp_photon;
    vec3 sun_photon;
    vec3 half_size;
} params;

layout(std430, binding = 0) buffer Counts {
    uint flying;
    uint stored;
    uint incomplete;
} counts;

const float PI = 3.14159265;

// `load` packs the direction and the power, so that a search reads 16 bytes a photon.
struct Photon {
    vec4 position;
    uvec4 load;
};

// The diffuse point that a pixel sees, through any mirrors and glass.
struct Sight {
    vec3 position;
    uint normal_xy;
    vec3 weight; // turns irradiance there into radiance at the eye; 0 if there is no such point
    float normal_z;
};

Photon make_photon(vec3 position, vec3 direction, vec3 power) {
    uvec4 load = uvec4(packSnorm2x16(direction.xy), floatBitsToUint(direction.z),
                       packHalf2x16(power.rg), floatBitsToUint(power.b));
    return Photon(vec4(position, 0.0), load);
}

vec3 direction_of(uvec4 load) {
    return vec3(unpackSnorm2x16(load.x), uintBitsToFloat(load.y));
}

vec3 power_of(uvec4 load) {
    return vec3(unpackHalf2x16(load.z), uintBitsToFloat(load.w));
}

vec3 normal_of(Sight sight) {
    return vec3(unpackSnorm2x16(sight.normal_xy), sight.normal_z);
}

void expect_complete(bool complete) {
    if (!complete) {
        atomicAdd(counts.incomplete, 1u);
    }
}

// ---- Random numbers ----

const uint STREAM_EMIT = 0u;
const uint STREAM_LOOK = 1u;
const uint STREAM_BOUNCE = 2u; // and one more for each bounce

uint random_state;

// The finaliser of MurmurHash3.
uint scramble(uint x) {
    x = (x ^ (x >> 16u)) * 0x85EBCA6Bu;
    x = (x ^ (x >> 13u)) * 0xC2B2AE35u;
    return x ^ (x >> 16u);
}

void seed_random(uint stream) {
    random_state = scramble(gpuprim_item() + scramble(64u * params.samples + stream + 1u));
}

// In [0, 1).
float random() {
    random_state += 0x9E3779B9u;
    return float(scramble(random_state) >> 8u) / 16777216.0;
}

// Returns a cosine-weighted direction: that of a random point on a ball resting on the surface.
vec3 random_diffuse(vec3 normal) {
    float z = 2.0 * random() - 1.0;
    float angle = 2.0 * PI * random();
    return normalize(normal + 0.999 * vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z));
}
