// The second half of a step: a grain looks for the obstacle, and moves by its new velocity. This is
// a pass of its own because tracing takes many registers, and the forces run better with few.
#include "obstacle.glsl"
#include "params.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 1) buffer Grains { Grain grains[]; };

const float LOOK_AHEAD = 2.0; // the obstacle is noticed this far off
const float SKIN = 0.04;      // the closest that a grain's centre comes to the obstacle

vec3 position;
uint near_triangle;
float near_distance;

// Casts a ray, and makes the triangle that it hits the grain's near triangle if it is nearer.
obstacle_hit look(vec3 direction) {
    obstacle_hit hit = obstacle_closest_hit(position, direction, 0.0, LOOK_AHEAD);
    if (hit.found && hit.triangle != near_triangle) {
        bool is_over_face;
        float gap = length(apart_from(hit.triangle, position, is_over_face));
        if (gap < near_distance) {
            near_distance = gap;
            near_triangle = hit.triangle;
        }
    }
    return hit;
}

// A grain that has slid off its triangle finds the next one beneath itself.
void follow_surface() {
    bool is_over_face;
    vec3 apart = apart_from(near_triangle, position, is_over_face);
    near_distance = length(apart);
    if (!is_over_face) {
        vec3 normal = obstacle_normal(near_triangle);
        look(dot(apart, normal) > 0.0 ? -normal : normal);
    }
}

// Moves the grain, and returns its new velocity. The grain bounces rather than let its centre cross
// the obstacle, however thin the obstacle is and however hard the grain is pushed.
vec3 advance(vec3 velocity) {
    float speed = length(velocity);
    vec3 direction = speed > 1e-12 ? velocity / speed : vec3(0.0);
    speed = min(speed, MAX_SPEED);

    obstacle_hit ahead = look(direction);
    vec3 normal = obstacle_normal(ahead.triangle);
    float approach = dot(direction, normal);
    if (ahead.found && (ahead.t - speed) * abs(approach) < SKIN) {
        return speed * (direction - 1.3 * approach * normal);
    }
    position += speed * direction;
    return speed * direction;
}

void main() {
    uint slot = gpuprim_item();
    if (slot >= gpuprim_item_count()) {
        return;
    }
    position = grains[slot].position;
    near_triangle = grains[slot].near_triangle;
    near_distance = FAR;
    if (near_triangle != GPUPRIM_NONE) {
        follow_surface();
    }

    grains[slot].velocity = advance(slowed_by_air(grains[slot].velocity));
    grains[slot].position = position;
    grains[slot].near_triangle = near_distance <= LOOK_AHEAD ? near_triangle : GPUPRIM_NONE;
}
