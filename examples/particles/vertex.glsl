// Must match stirrer_vertex in stirrer.h.
struct Vertex {
    vec3 position;
    vec3 normal;
    vec3 velocity;
};
