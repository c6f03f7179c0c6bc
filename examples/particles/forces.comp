// The first half of a step: a grain's contacts change its velocity. A grain reads the old state and
// writes only itself, in an order that the grid fixes, so runs repeat bit for bit.
#include "params.glsl"
#ifdef STIRRED
#include "stirrer.glsl"
#else
#include "obstacle.glsl"
#endif

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Grains { Grain grains[]; }; // by the grid's slots
layout(std430, binding = 1) writeonly buffer NextGrains { Grain next_grains[]; };

// Contact c of slot s is at c * capacity + s. It holds the stretch of its tangential spring, as
// three half floats, and a 16-bit tag for the partner. Without the springs a pile would creep flat.
layout(std430, binding = 2) readonly buffer Contacts { uvec2 contacts[]; };
layout(std430, binding = 3) writeonly buffer NextContacts { uvec2 next_contacts[]; };

// A contact is as stiff and as damped as the time step allows, for a grain with about ten contacts.
const float STIFFNESS = 0.2;
const float DAMPING = 0.15;
const float SHEAR_STIFFNESS = 0.07;
const float SHEAR_DAMPING = 0.02;
const float FRICTION = 0.4;

const float STRETCH_SCALE = 64.0; // keeps small stretches from being denormal as half floats
const uint MAX_NEAR = 16u;

const uint GRAIN_TAGS = 0x7FFFu, FLOOR_TAG = 0x8000u, WALL_TAG = 0x8001u, OBSTACLE_TAG = 0x8002u;

Grain self;
uint slot;
float radius;
vec3 force;
uint next_contact_count;

// ---- One contact ----

// Returns a contact's stretch from the last step, or zero if the contact is new. Contacts mostly
// recur in the same order, so the search starts at the index that this one is about to get.
vec3 recall_stretch(uint tag) {
    uint c = next_contact_count;
    for (uint tries = 0u; tries < self.contact_count; tries++, c++) {
        c = c < self.contact_count ? c : 0u;
        uvec2 memory = contacts[c * params.capacity + self.history];
        if (memory.y >> 16 == tag) {
            return vec3(unpackHalf2x16(memory.x), unpackHalf2x16(memory.y).x) / STRETCH_SCALE;
        }
    }
    return vec3(0.0);
}

void remember_stretch(uint tag, vec3 stretch) {
    if (next_contact_count < params.max_contacts) {
        stretch *= STRETCH_SCALE;
        next_contacts[next_contact_count * params.capacity + slot] =
            uvec2(packHalf2x16(stretch.xy), packHalf2x16(vec2(stretch.z, 0.0)) | tag << 16);
        next_contact_count++;
    }
}

// Adds one contact's force. `normal` points at this grain; `velocity` is relative to the partner.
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

// Few candidates are near, and invocations find theirs in different iterations of the walk. Listing
// the near ones first lets all invocations run the costly contact code together.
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

void touch_obstacle() {
    if (self.near_triangle != GPUPRIM_NONE) {
#ifdef STIRRED
        SurfacePoint near = stirrer_point(self.near_triangle, self.near_weights);
        vec3 apart = self.position - near.position;
        vec3 velocity = self.velocity - near.velocity;
#else
        bool is_over_face;
        vec3 apart = apart_from(self.near_triangle, self.position, is_over_face);
        vec3 velocity = self.velocity;
#endif
        float gap = length(apart);
        if (gap < radius && gap > 0.0) {
            // A grazed face may be noticed late. Capping the overlap stops a violent bounce.
            touch(OBSTACLE_TAG, apart / gap, min(radius - gap, 0.5 * radius), velocity);
        }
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
    touch_obstacle();
    touch_grains();

    self.velocity += force;
    self.history = slot;
    self.contact_count = next_contact_count;
    next_grains[slot] = self;
}
