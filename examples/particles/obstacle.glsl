// Needs the ray tree's module, with the prefix "obstacle".

const float FAR = 1e9;

// Returns the vector from a triangle's nearest point to `position`.
vec3 apart_from(uint triangle, vec3 position, out bool is_over_face) {
    mat3 corners = obstacle_corners(triangle);
    vec3 normal = obstacle_normal(triangle);
    vec3 from_edge = vec3(FAR);
    is_over_face = true;
    for (int i = 0; i < 3; i++) {
        vec3 edge = corners[i == 2 ? 0 : i + 1] - corners[i], p = position - corners[i];
        is_over_face = is_over_face && dot(cross(edge, p), normal) >= 0.0;
        p -= edge * clamp(dot(p, edge) / dot(edge, edge), 0.0, 1.0);
        from_edge = dot(p, p) < dot(from_edge, from_edge) ? p : from_edge;
    }
    return is_over_face ? normal * dot(from_edge, normal) : from_edge;
}
