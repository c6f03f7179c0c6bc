// The Morton code of a cell with 10 bits on each axis; any higher bits are ignored.
uint morton(uvec3 cell) {
    uvec3 bits = cell & 0x3FFu;
    bits = (bits | bits << 16) & 0x030000FFu;
    bits = (bits | bits << 8) & 0x0300F00Fu;
    bits = (bits | bits << 4) & 0x030C30C3u;
    bits = (bits | bits << 2) & 0x09249249u;
    return bits.x << 2 | bits.y << 1 | bits.z;
}

// The leading `bits`, up to 30, of the code of a point in the unit cube. Other points, even NaN, are safe.
uint morton_in_cube(vec3 unit, uint bits) {
    return morton(uvec3(clamp(unit, 0.0, 0.9999) * 1024.0)) >> (30u - bits);
}
