// Input points and their boxes, for the builds and the queries.

// Coordinates that the structure does not have are 0.
#define LOAD_POSITION(word, i)                                                                     \
    uvec3(word(i, 0u), DIMENSIONS > 1 ? word(i, 1u) : 0u, DIMENSIONS > 2 ? word(i, 2u) : 0u)

bool is_finite(uvec3 bits) {
    uvec3 magnitude = bits & 0x7FFFFFFFu;
    return max(magnitude.x, max(magnitude.y, magnitude.z)) < 0x7F800000u;
}

// Maps float bits to "ordered" integers, which compare as the floats do, so atomicMax works on them.
uvec3 to_ordered(uvec3 bits) {
    return bits ^ (uvec3(ivec3(bits) >> 31) | 0x80000000u);
}

vec3 from_ordered(uvec3 ordered) {
    return uintBitsToFloat(ordered ^ (uvec3(ivec3(~ordered) >> 31) | 0x80000000u));
}

// A box in ordered integers. The low corner is inverted, so zeros are the empty box and max() joins two.
struct Box {
    uvec3 not_low;
    uvec3 high;
};

const Box EMPTY_BOX = Box(uvec3(0u), uvec3(0u));

Box join(Box a, Box b) {
    return Box(max(a.not_low, b.not_low), max(a.high, b.high));
}

Box box_around(uvec3 bits) {
    uvec3 ordered = to_ordered(bits);
    if (!is_finite(bits)) {
        return EMPTY_BOX;
    }
    return Box(~ordered, ordered);
}
