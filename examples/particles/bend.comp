// Moves the stirrer's vertices. Each level slice turns and shifts as a rigid whole, so the shape
// keeps its volume and does not fold through itself.
#include "vertex.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) readonly buffer AtRest { Vertex at_rest[]; };
layout(std430, binding = 1) buffer Vertices { Vertex vertices[]; };

GPUPRIM_PARAMS {
    float turn;
    float twist, sway; // their values at y = height
    float height;
} params;

// The stirrer floats this high, so that it drags grains and does not press them through the dish.
const float CLEARANCE = 0.8;

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    vec3 rest = at_rest[i].position;
    float h = rest.y / params.height;
    float angle = params.turn + params.twist * h;
    mat3 turn = mat3(cos(angle), 0.0, -sin(angle), 0.0, 1.0, 0.0, sin(angle), 0.0, cos(angle));
    vec3 turned = turn * rest;
    vec3 position = turned + vec3(params.sway * h * h, CLEARANCE, 0.0);

    // Where slices slide over each other, a normal tilts against the slide.
    vec3 slide = params.twist * vec3(turned.z, 0.0, -turned.x) + vec3(2.0 * params.sway * h, 0.0, 0.0);
    vec3 normal = turn * at_rest[i].normal;
    normal.y -= dot(normal, slide) / params.height;

    vertices[i] = Vertex(position, normal, position - vertices[i].position);
}
