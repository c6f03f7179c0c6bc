#version 430
// One step for one grain: the forces of its contacts, then semi-implicit Euler. A grain reads the
// old state and writes only itself, in an order that the grid fixes, so runs repeat bit for bit.
#include "params.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Grains { Grain grains[]; }; // by the grid's slots
layout(std430, binding = 1) writeonly buffer NextGrains { Grain next_grains[]; };

// Contact c of slot s is at c * capacity + s: three halves for how far its tangential spring is
// stretched, then 16 bits that name the partner. Without this memory a pile would creep flat.
layout(std430, binding = 2) readonly buffer Contacts { uvec2 contacts[]; };
layout(std430, binding = 3) writeonly buffer NextContacts { uvec2 next_contacts[]; };

// As stiff and as damped as a step allows for a grain with about ten contacts.
const float STIFFNESS = 0.2;
const float DAMPING = 0.15;
const float SHEAR_STIFFNESS = 0.07;
const float SHEAR_DAMPING = 0.02;
const float FRICTION = 0.4;

const float MAX_SPEED = 0.3;      // below any radius, so nothing passes through the dish
const float STRETCH_SCALE = 64.0; // keeps small stretches out of the halves' denormals
const float LOOK_AHEAD = 2.0;     // the obstacle is noticed this far off
const float FAR = 1e9;
const uint MAX_NEAR = 16u;

const uint GRAIN_TAGS = 0x7FFFu, FLOOR_TAG = 0x8000u, WALL_TAG = 0x8001u, OBSTACLE_TAG = 0x8002u;

Grain self;
uint slot;
float radius;
vec3 force;
uint next_contact_count;

// ---- One contact ----

vec3 recall_stretch(uint tag) {
    uvec2 memory = uvec2(0u);
    for (uint c = 0u; c < self.contact_count; c++) {
        uvec2 candidate = contacts[c * params.capacity + self.history];
        memory = candidate.y >> 16 == tag ? candidate : memory;
    }
    return vec3(unpackHalf2x16(memory.x), unpackHalf2x16(memory.y & 0xFFFFu).x) / STRETCH_SCALE;
}

void remember_stretch(uint tag, vec3 stretch) {
    if (next_contact_count < params.max_contacts) {
        stretch *= STRETCH_SCALE;
        next_contacts[next_contact_count * params.capacity + slot] =
            uvec2(packHalf2x16(stretch.xy), packHalf2x16(vec2(stretch.z, 0.0)) | tag << 16);
        next_contact_count++;
    }
}

// The normal points at this grain, and the velocity is relative to the partner.
void touch(uint tag, vec3 normal, float overlap, vec3 velocity) {
    float parting = dot(velocity, normal);
    float push = max(STIFFNESS * overlap - DAMPING * parting, 0.0);

    vec3 sliding = velocity - parting * normal;
    vec3 stretch = recall_stretch(tag);
    stretch += sliding - dot(stretch, normal) * normal;
    vec3 shear = -SHEAR_STIFFNESS * stretch - SHEAR_DAMPING * sliding;
    if (length(shear) > FRICTION * push) {
        shear *= FRICTION * push / length(shear);
        stretch = -shear / SHEAR_STIFFNESS;
    }
    remember_stretch(tag, stretch);
    force += push * normal + shear;
}

// ---- What a grain can touch ----

// Few candidates are near, and each invocation meets its own at other times. Listing them first
// lets the invocations run the costly part together.
void touch_grains() {
    uint near[MAX_NEAR];
    uint near_count = 0u;
    grid_walk walk = grid_walk_radius(self.position, radius + MAX_RADIUS);
    grid_for_each(walk, other) {
        if (other.distance2 > 0.0 && near_count < MAX_NEAR) {
            near[near_count++] = other.slot;
        }
    }
    for (uint i = 0u; i < near_count; i++) {
        vec3 apart = self.position - grains[near[i]].position;
        uint serial = grains[near[i]].serial;
        float overlap = radius + grain_radius(serial) - length(apart);
        if (overlap > 0.0) {
            touch(serial & GRAIN_TAGS, normalize(apart), overlap,
                  self.velocity - grains[near[i]].velocity);
        }
    }
}

// The floor and the wall are each a thick line in the plane of radius and height.
void touch_dish() {
    float from_axis = length(self.position.xz);
    vec2 outward = self.position.xz / max(from_axis, 1e-6);
    vec2 p = vec2(from_axis - params.dish_radius, self.position.y + params.dish_half_thickness);
    for (uint tag = FLOOR_TAG; tag <= WALL_TAG; tag++) {
        vec2 line = (tag == WALL_TAG ? params.dish_lip : vec2(0.0)) - vec2(params.dish_radius, 0.0);
        vec2 apart = p - line * clamp(dot(p, line) / dot(line, line), 0.0, 1.0);
        float overlap = radius + params.dish_half_thickness - length(apart);
        if (overlap > 0.0) {
            vec2 n = apart / max(length(apart), 1e-6);
            touch(tag, vec3(n.x * outward.x, n.y, n.x * outward.y), overlap, self.velocity);
        }
    }
}

// From the nearest point of a triangle to the grain's centre.
vec3 apart_from(uint triangle, out bool is_over_face) {
    mat3 corners = obstacle_corners(triangle);
    vec3 normal = obstacle_normal(triangle);
    vec3 from_edge = vec3(FAR);
    is_over_face = true;
    for (int i = 0; i < 3; i++) {
        vec3 edge = corners[i == 2 ? 0 : i + 1] - corners[i], p = self.position - corners[i];
        is_over_face = is_over_face && dot(cross(edge, p), normal) >= 0.0;
        p -= edge * clamp(dot(p, edge) / dot(edge, edge), 0.0, 1.0);
        from_edge = dot(p, p) < dot(from_edge, from_edge) ? p : from_edge;
    }
    return is_over_face ? normal * dot(from_edge, normal) : from_edge;
}

// Rays only propose triangles. The grain keeps whichever is nearest, and so follows the surface.
void consider(obstacle_hit hit, inout vec3 apart) {
    if (hit.found && hit.triangle != self.near_triangle) {
        bool is_over_face;
        vec3 candidate = apart_from(hit.triangle, is_over_face);
        if (dot(candidate, candidate) < dot(apart, apart)) {
            apart = candidate;
            self.near_triangle = hit.triangle;
        }
    }
}

// Gives the offset from the obstacle, as far as it is known.
vec3 touch_obstacle() {
    if (self.near_triangle == GPUPRIM_NONE) {
        return vec3(FAR);
    }
    bool is_over_face;
    vec3 apart = apart_from(self.near_triangle, is_over_face);
    if (!is_over_face) {
        vec3 normal = obstacle_normal(self.near_triangle);
        vec3 inward = dot(apart, normal) > 0.0 ? -normal : normal;
        consider(obstacle_closest_hit(self.position, inward, 0.0, LOOK_AHEAD), apart);
    }
    float gap = length(apart);
    if (gap > LOOK_AHEAD) {
        self.near_triangle = GPUPRIM_NONE;
    } else if (gap < radius && gap > 0.0) {
        // A face met at a graze may be noticed late, and must not fire the grain away.
        touch(OBSTACLE_TAG, apart / gap, min(radius - gap, 0.5 * radius), self.velocity);
    }
    return apart;
}

// ---- Moving ----

// A centre never crosses the obstacle, however thin that is and however hard the grain is pushed.
void move(vec3 from_obstacle) {
    // The drag of the air is what brings the ringing of a pile to an end.
    vec3 velocity = (self.velocity + force) * (1.0 - params.gravity / MAX_SPEED);
    float speed = length(velocity);
    vec3 direction = speed > 1e-12 ? velocity / speed : vec3(0.0);
    speed = min(speed, MAX_SPEED);

    obstacle_hit ahead = obstacle_closest_hit(self.position, direction, 0.0, LOOK_AHEAD);
    consider(ahead, from_obstacle);
    vec3 normal = obstacle_normal(ahead.triangle);
    float approach = dot(direction, normal);
    if (ahead.found && (ahead.t - speed) * abs(approach) < 0.1 * radius) {
        self.velocity = speed * (direction - 1.3 * approach * normal);
    } else {
        self.velocity = speed * direction;
        self.position += self.velocity;
    }
}

void main() {
    slot = gpuprim_item();
    if (slot >= gpuprim_item_count()) {
        return;
    }
    self = grains[slot];
    radius = grain_radius(self.serial);
    force = vec3(0.0, -params.gravity, 0.0);
    next_contact_count = 0u;

    touch_dish();
    vec3 from_obstacle = touch_obstacle();
    touch_grains();
    move(from_obstacle);

    self.history = slot;
    self.contact_count = next_contact_count;
    next_grains[slot] = self;
}
