// What a build works out from an instance's transform: its inverse, and its box.
#include "modules/bvh/boxes.glsl"
#include "modules/bvh/product_error.glsl"

// A plain cross product of vectors that are nearly parallel is mostly rounding error.
vec3 careful_cross(vec3 a, vec3 b) {
    vec3 plain = cross(a, b);
    if (gpm_impl_largest(a.yzx * b.zxy) <= 16.0 * gpm_impl_largest(plain)) {
        return plain;
    }
    precise vec3 rounded = a.yzx * b.zxy - a.zxy * b.yzx;
    precise vec3 error = gpm_impl_product_error(a.yzx, b.zxy) - gpm_impl_product_error(a.zxy, b.yzx);
    precise vec3 exact = rounded + error;
    return exact;
}

// Returns false if the determinant is no larger than its rounding error, or a matrix is not finite. The
// rows are scaled first, so that the determinant neither overflows nor underflows.
bool invert(mat3 rows, out mat3 inverse_rows) {
    vec3 scales =
        vec3(gpm_impl_scale_of(rows[0]), gpm_impl_scale_of(rows[1]), gpm_impl_scale_of(rows[2]));
    vec3 a = rows[0] * scales.x;
    vec3 b = rows[1] * scales.y;
    vec3 c = rows[2] * scales.z;
    mat3 cofactors = mat3(careful_cross(b, c), careful_cross(c, a), careful_cross(a, b));
    float volume = dot(a, cofactors[0]);
    // The second part is what rounding leaves of a transform that flattens its mesh to a line.
    vec3 products = abs(b.yzx * c.zxy) + abs(b.zxy * c.yzx);
    float rounding = dot(abs(a), 5e-7 * abs(cofactors[0]) + 1e-12 * products);
    inverse_rows = transpose(mat3(cofactors[0] / volume * scales.x, cofactors[1] / volume * scales.y,
                                  cofactors[2] / volume * scales.z));
    uint largest = 0u;
    for (int i = 0; i < 3; i++) {
        largest = max(largest, gpm_impl_largest_bits(rows[i]));
        largest = max(largest, gpm_impl_largest_bits(inverse_rows[i]));
    }
    return abs(volume) > rounding && largest < gpm_impl_infinity;
}

// A transform that flattens its mesh into a plane has no inverse, or none that floats can use. This
// gives the direction that it flattens, with 1 as its largest component, and adds to the rows a scale
// along that direction, so that they can be inverted. It gives zeros if the mesh keeps some thickness,
// or is flattened to a line. `reach` is the mesh's largest coordinate along each axis.
vec3 unflatten(inout mat3 rows, bool regular, vec3 reach) {
    float scale = gpm_impl_scale_of(max(max(abs(rows[0]), abs(rows[1])), abs(rows[2])));
    mat3 m = rows * scale;
    // Each row of cofactors lies along the direction, and the longest has it most precisely.
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    vec3 direction = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        vec3 a = m[(i + 1) % 3];
        vec3 b = m[(i + 2) % 3];
        float rounding = 2e-6 * gpm_impl_largest(abs(a.yzx * b.zxy) + abs(a.zxy * b.yzx)) + 1e-30;
        if (gpm_impl_largest(cofactors[i]) > max(rounding, gpm_impl_largest(direction))) {
            direction = cofactors[i];
        }
    }
    float second_scale = gpm_impl_largest(direction);
    if (second_scale == 0.0) {
        return vec3(0.0);
    }
    bvec3 is_largest = equal(abs(direction), vec3(second_scale));
    float largest = is_largest.x ? direction.x : is_largest.y ? direction.y : direction.z;
    direction = mix(direction / largest, sign(direction) * sign(largest), is_largest);
    vec3 normal = direction * cofactors;
    normal = normalize(normal * gpm_impl_scale_of(normal));
    vec3 heights = abs(m * normal); // how far a step along each of the mesh's axes leaves the plane
    bool is_thin = gpm_impl_largest(heights) <= 1e-6 * second_scale &&
                   dot(heights, reach) <=
                       1e-6 * gpm_impl_largest(reach * mat3(abs(m[0]), abs(m[1]), abs(m[2])));
    if (regular && !is_thin) {
        return vec3(0.0);
    }
    rows += outerProduct(direction, normal) / scale;
    return direction;
}

// The last words of the rows of an instance's inverse: see modules/bvh/layout.h.
uvec3 last_words(uint base, vec3 flattened) {
    if (flattened.x == 1.0) {
        return uvec3(base | 1u, floatBitsToUint(flattened.yz));
    }
    if (flattened.y == 1.0) {
        return uvec3(base | 2u, floatBitsToUint(flattened.zx));
    }
    return flattened.z == 1.0 ? uvec3(base | 3u, floatBitsToUint(flattened.xy)) : uvec3(base, 0u, 0u);
}

// Bounds the transformed box, with a margin for rounding here and in moving a ray into the mesh's space.
gpm_impl_box transform_box(gpm_impl_box box, mat3 rows, vec3 shift) {
    mat3 sizes = mat3(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    vec3 centre = (box.low * 0.5 + box.high * 0.5) * rows + shift;
    vec3 halves = (box.high * 0.5 - box.low * 0.5) * sizes;
    halves += (max(abs(box.low), abs(box.high)) * sizes + abs(shift)) * 1e-6;
    return gpm_impl_box(centre - halves, centre + halves);
}
