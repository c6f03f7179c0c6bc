// The ray tree's triangle test.
//
// Rounding makes a walk through the tree stray from its ray by a few units in the last place of
// the distance travelled. The test therefore accepts a ray that passes within a millionth of that
// distance of a triangle. The walk is an unbroken path through the leaves, so it cannot cross a
// surface without meeting, in one of its leaves, a triangle that accepts: that makes it watertight.

const float gpm_impl_slack = 9.5367432e-7; // 2^-20

float gpm_impl_largest(vec3 v) {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// Twice the signed area that the edge spans with the origin. Unfused, its sign is never wrong.
float gpm_impl_sweep(vec2 from, vec2 to) {
    precise float area = from.x * to.y - from.y * to.x;
    return area;
}

// The edge's nearest point to the origin: how far along the edge it is, and its squared distance.
vec2 gpm_impl_nearest(vec2 from, vec2 to) {
    vec2 edge = to - from;
    float along = clamp(-dot(from, edge) / max(dot(edge, edge), 1e-37), 0.0, 1.0);
    vec2 point = from + along * edge;
    return vec2(along, dot(point, point));
}

// Decides a close call in a plane across the ray, where a thin or edge-on triangle does no harm
// (the shear of Woop, Benthin and Wald 2013). The corners are relative to the ray's origin.
bool gpm_impl_graze(vec3 a, vec3 b, vec3 c, vec3 direction, float margin, out vec2 weights) {
    float longest = gpm_impl_largest(direction);
    if (abs(direction.x) == longest) {
        a = a.yzx, b = b.yzx, c = c.yzx, direction = direction.yzx;
    } else if (abs(direction.y) == longest) {
        a = a.zxy, b = b.zxy, c = c.zxy, direction = direction.zxy;
    }
    vec2 shear = direction.xy / direction.z;
    vec2 p = a.xy - shear * a.z;
    vec2 q = b.xy - shear * b.z;
    vec2 r = c.xy - shear * c.z;

    vec2 ab = gpm_impl_nearest(p, q);
    vec2 ac = gpm_impl_nearest(p, r);
    vec2 bc = gpm_impl_nearest(q, r);
    float least = min(min(ab.y, ac.y), bc.y);
    weights = ab.y == least ? vec2(ab.x, 0.0)
            : ac.y == least ? vec2(0.0, ac.x) : vec2(1.0 - bc.x, bc.x);

    vec3 areas = vec3(gpm_impl_sweep(q, r), gpm_impl_sweep(r, p), gpm_impl_sweep(p, q));
    if (all(greaterThan(areas, vec3(0.0))) || all(lessThan(areas, vec3(0.0)))) {
        // An edge-on sliver's areas are mostly rounding, and then its edge gives the nearer point.
        vec2 inner = areas.yz / (areas.x + areas.y + areas.z);
        vec2 off = p + inner.x * (q - p) + inner.y * (r - p);
        weights = dot(off, off) < least ? inner : weights;
        return true;
    }
    return least <= margin * margin;
}

// `normal` is the cross product of the edges from the first corner, and the direction's largest
// component is between 1 and 4. A ray that is parallel to the triangle misses it.
bool gpm_impl_intersect(mat3 corners, vec3 normal, vec3 origin, vec3 direction, out float t,
                        out vec2 weights) {
    vec3 a = corners[0] - origin;
    vec3 ab = corners[1] - corners[0];
    vec3 ac = corners[2] - corners[0];
    vec3 moment = cross(a, direction);
    float facing = dot(normal, direction);
    vec2 areas = vec2(dot(ac, moment), -dot(ab, moment));
    areas = facing < 0.0 ? -areas : areas;
    float inside = min(min(areas.x, areas.y), abs(facing) - areas.x - areas.y);

    float size = max(gpm_impl_largest(ab), gpm_impl_largest(ac));
    float margin = gpm_impl_slack * (gpm_impl_largest(a) + size);
    float doubt = 16.0 * margin * size;
    t = 0.0;
    weights = vec2(0.0);
    if (inside < -doubt || facing == 0.0) {
        return false;
    }
    float scale = 1.0 / facing;
    t = dot(a, normal * scale);
    weights = areas * abs(scale);
    if (inside > doubt) {
        return true;
    }

    if (!gpm_impl_graze(a, corners[1] - origin, corners[2] - origin, direction, margin, weights)) {
        return false;
    }
    // The plane gives the better t, unless the triangle is so nearly edge-on that it is far off.
    float depth = dot(a + weights.x * ab + weights.y * ac, direction) / dot(direction, direction);
    t = abs(t - depth) <= margin ? t : depth;
    return true;
}
