// A Morton code for points of any magnitude, which is spaced as floats are.
#include "geometry/morton.glsl"

// Takes float bits, and gives a number of three words, with the highest in x. It holds the point's octant,
// then the exponent of its largest coordinate, then 27 bits of each coordinate at that scale. So in each
// octant the curve runs outwards from the origin, through cubes that double in size.
uvec3 float_code(uvec3 bits) {
    uvec3 signs = bits >> 31u;
    uvec3 sizes = bits & 0x7FFFFFFFu;
    uvec3 exponents = max(sizes >> 23u, 1u); // a denormal has the scale of the least normal float
    uvec3 mantissas = sizes - ((exponents - 1u) << 23u);
    uint scale = max(exponents.x, max(exponents.y, exponents.z));
    uvec3 cell = mantissas << 3u >> min(scale - exponents, 31u);
    uint octant = signs.x << 2u | signs.y << 1u | signs.z;
    return uvec3(octant << 29u | scale << 21u | morton(cell >> 20u), morton(cell >> 10u), morton(cell));
}
