// The second half of a step, when the obstacle moves: a grain moves by its new velocity, and finds
// its closest point through the BVH's module. The stirrer has already taken its own step.
//
// A grain's centre never crosses the surface, even an open one: in one step, the grain and the
// surface together move less than the gap between them.
#include "params.glsl"
#include "stirrer.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 1) buffer Grains { Grain grains[]; };

const float SURFACE_SPEED = 0.1; // no vertex moves this fast: see stirrer.c
const float SKIN = 0.25;         // a centre nearer the surface is pushed back to this distance
const int MAX_PUSHES = 4;        // in a corner, one wall pushes a grain towards another

// Returns the most that a grain can move in this step without crossing the surface. A grain with no
// near triangle is at least MAX_RADIUS from it, which leaves room for any speed.
float speed_limit(Grain g) {
    if (g.near_triangle == GPUPRIM_NONE) {
        return MAX_SPEED;
    }
    SurfacePoint p = stirrer_point(g.near_triangle, g.near_weights);
    float gap = distance(g.position, p.position - p.velocity);
    return clamp(gap - SURFACE_SPEED, 0.0, MAX_SPEED);
}

// Pushes a grain back directly, since a pile's weight can overcome a contact's soft spring.
void push_out(inout Grain g, obstacle_closest near) {
    vec3 normal = (g.position - near.point) / max(near.distance, 1e-6);
    vec3 relative = g.velocity - stirrer_point(near.triangle, near.weights).velocity;
    g.velocity -= min(dot(relative, normal), 0.0) * normal;
    g.position += min(1.05 * SKIN - near.distance, 0.9 * near.distance) * normal;
}

void main() {
    uint slot = gpuprim_item();
    if (slot >= gpuprim_item_count()) {
        return;
    }
    Grain g = grains[slot];
    g.velocity = slowed_by_air(g.velocity);
    g.velocity *= min(speed_limit(g) / max(length(g.velocity), 1e-12), 1.0);
    g.position += g.velocity;

    obstacle_closest near;
    for (int pushes = 0;; pushes++) {
        near = obstacle_closest_point(g.position, MAX_RADIUS);
        if (!near.found || near.distance >= SKIN || pushes == MAX_PUSHES) {
            break;
        }
        push_out(g, near);
    }
    g.near_triangle = near.found ? near.triangle : GPUPRIM_NONE;
    g.near_weights = near.weights;

    // A grain caught in a closing gap is put below the container, where retire.comp removes it.
    if (near.found && near.distance < SURFACE_SPEED) {
        g.position.y = params.container_bottom - params.dish_radius;
        g.near_triangle = GPUPRIM_NONE;
    }
    grains[slot] = g;
}
