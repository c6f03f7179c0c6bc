// Must match `splat` in splats.h.
struct Splat {
    vec3 position;
    float radius;
    vec3 normal;
    uint colour;
};
