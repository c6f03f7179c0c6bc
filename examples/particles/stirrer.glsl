#include "vertex.glsl"

layout(std430, binding = 6) readonly buffer Vertices { Vertex vertices[]; };
layout(std430, binding = 7) readonly buffer Triangles { uint triangles[]; };

struct SurfacePoint {
    vec3 position;
    vec3 velocity;
};

// The weights are those of the second and the third corner.
SurfacePoint stirrer_point(uint triangle, vec2 weights) {
    Vertex a = vertices[triangles[3u * triangle]];
    Vertex b = vertices[triangles[3u * triangle + 1u]];
    Vertex c = vertices[triangles[3u * triangle + 2u]];
    return SurfacePoint(
        a.position + weights.x * (b.position - a.position) + weights.y * (c.position - a.position),
        a.velocity + weights.x * (b.velocity - a.velocity) + weights.y * (c.velocity - a.velocity));
}
