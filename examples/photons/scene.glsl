// The scene's surfaces and lights, around a module at binding 1: the BVH's if INSTANCED is 1, and
// otherwise the ray tree's. scene.h and lamps.h mirror the structs. renderer.c defines INSTANCED and SUN.
#include "instance.glsl"

const uint DIFFUSE = 0u;
const uint MIRROR = 1u;
const uint GLASS = 2u;

// The scene is 2 units across. A new ray starts this far off its surface.
const float LIFT = 5e-5;
const float FAR = 1e30;

struct Material {
    vec3 colour;
    uint kind;
    vec3 emission;
    float refractive_index;
};

struct Surface {
    float normals[9];
    uint material;
};

struct Light {
    vec3 normal;
    float power_so_far;
    uint item, first, last;
    float stretch;
};

layout(std430, binding = 2) readonly buffer Surfaces { Surface surfaces[]; };
layout(std430, binding = 3) readonly buffer Materials { Material materials[]; };
layout(std430, binding = 4) readonly buffer Lights { Light lights[]; };

// ---- What the two modules do differently ----

// A triangle that was hit, in the world.
struct Face {
    mat3 corners;
    vec3 normal;
    mat3 normals; // at the corners
    uint material;
};

mat3 normals_of(Surface surface) {
    float n[9] = surface.normals;
    return mat3(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]);
}

#if INSTANCED
layout(std430, binding = 7) readonly buffer Instances { Instance instances[]; };

// Takes a normal of the mesh to the world, apart from its sign. A unit normal's new length is the factor
// by which the area under it has grown.
mat3 cofactors_of(uint instance) {
    mat4x3 m = tree_transform(instance);
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

Face face_of(uint instance, uint triangle) {
    Surface surface = surfaces[triangle];
    uint material = instances[instance].material;
    mat3 normals = cofactors_of(instance) * normals_of(surface);
    for (int i = 0; i < 3; i++) {
        normals[i] /= max(length(normals[i]), 1e-30);
    }
    return Face(tree_corners(instance, triangle), tree_normal(instance, triangle), normals,
                material == OWN_MATERIALS ? surface.material : material);
}

uint instance_of(tree_hit hit) {
    return hit.instance;
}

// How much more the triangle has grown than its instance as a whole.
float extra_stretch(Light instance, Light triangle) {
    return length(cofactors_of(instance.item) * triangle.normal) / instance.stretch;
}
#else
Face face_of(uint instance, uint triangle) {
    Surface surface = surfaces[triangle];
    return Face(tree_corners(triangle), tree_normal(triangle), normals_of(surface), surface.material);
}

uint instance_of(tree_hit hit) {
    return 0u;
}

float extra_stretch(Light instance, Light triangle) {
    return 1.0;
}
#endif

// ---- Surfaces ----

// A point on a surface. Both normals are on the side that the ray came from.
struct Point {
    vec3 position;
    vec3 face_normal;
    vec3 normal; // interpolated
    bool front;
    Material material;
};

vec3 position_on(Face face, vec2 weights) {
    mat3 c = face.corners;
    return c[0] + weights.x * (c[1] - c[0]) + weights.y * (c[2] - c[0]);
}

bool find_surface(vec3 origin, vec3 direction, out Point p) {
    tree_hit hit = tree_closest_hit(origin, direction, 0.0, FAR);
    expect_complete(hit.complete);
    if (!hit.found) {
        return false;
    }
    Face face = face_of(instance_of(hit), hit.triangle);
    p.material = materials[face.material];
    p.position = position_on(face, hit.weights);
    p.face_normal = face.normal;
    p.front = dot(p.face_normal, direction) < 0.0;
    p.face_normal *= p.front ? 1.0 : -1.0;

    vec3 normal = face.normals * vec3(1.0 - hit.weights.x - hit.weights.y, hit.weights);
    normal *= sign(dot(normal, p.face_normal));
    p.normal = dot(normal, direction) < -1e-4 ? normalize(normal) : p.face_normal;
    return true;
}

vec3 leave(Point p, vec3 direction) {
    return p.position + (dot(direction, p.face_normal) < 0.0 ? -LIFT : LIFT) * p.face_normal;
}

// The share of unpolarised light that is reflected, by Fresnel's equations.
float reflectance(float cos_in, float cos_out, float ratio) {
    float s = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
    float p = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
    return 0.5 * (s * s + p * p);
}

// The direction after a mirror or glass. Glass reflects or refracts at random.
vec3 specular_direction(Point p, vec3 direction) {
    if (p.material.kind == GLASS) {
        float ratio = p.front ? 1.0 / p.material.refractive_index : p.material.refractive_index;
        vec3 refracted = refract(direction, p.normal, ratio);
        float cos_out = -dot(refracted, p.normal);
        if (cos_out > 0.0 && random() >= reflectance(-dot(direction, p.normal), cos_out, ratio)) {
            return refracted;
        }
    }
    return reflect(direction, p.normal);
}

// ---- Lamps ----

struct LightSample {
    vec3 position;
    vec3 normal;
    vec3 tint; // radiance over probability density, in units of params.light_power
};

// Picks one of a run of lights, in proportion to its power.
Light pick_light(uint first, uint last, float die) {
    float share = die * lights[last].power_so_far;
    while (first < last) {
        uint middle = (first + last) / 2u;
        if (lights[middle].power_so_far > share) {
            last = middle;
        } else {
            first = middle + 1u;
        }
    }
    return lights[first];
}

// Picks a point on the lamps from four random numbers, about in proportion to its brightness.
LightSample sample_light(vec4 dice) {
    Light instance = pick_light(0u, params.light_count - 1u, dice.w);
    Light triangle = pick_light(instance.first, instance.last, dice.z);
    Face face = face_of(instance.item, triangle.item);
    vec2 weights = sqrt(dice.x) * vec2(dice.y, 1.0 - dice.y);
    vec3 emission = materials[face.material].emission;
    return LightSample(position_on(face, weights) + LIFT * face.normal, face.normal,
                       3.0 * emission * extra_stretch(instance, triangle) /
                           (emission.r + emission.g + emission.b));
}
