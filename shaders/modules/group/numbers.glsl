// Sums, minima, maxima and broadcasts of every type. All go through one scan of words, a component at a
// time, so a shader that uses many types needs no more shared memory than one that uses a single type.

#define GP_ADD 0u
#define GP_ADD_FLOATS 1u
#define GP_LEAST 2u

// It is set to a constant just before each scan, so compilers keep only that operator's code.
uint gp_operator = GP_ADD;

uint gp_combine(uint a, uint b) {
    uint float_sum = floatBitsToUint(uintBitsToFloat(a) + uintBitsToFloat(b));
    return gp_operator == GP_ADD ? a + b : gp_operator == GP_LEAST ? min(a, b) : float_sum;
}

#define GP_COMBINE(a, b) gp_combine(a, b)
#define GP_IDENTITY (gp_operator == GP_LEAST ? 0xFFFFFFFFu : 0u)
#include "lib/group/scan.glsl"

#define GP_SIGN 0x80000000u
#define GP_INFINITY 0x7F800000u

uint gp_exclusive_sum(uint value, out uint total) {
    gp_operator = GP_ADD;
    return gp_group_scan(value, total);
}

int gp_exclusive_sum(int value, out int total) {
    uint total_bits;
    uint before = gp_exclusive_sum(uint(value), total_bits);
    total = int(total_bits);
    return int(before);
}

float gp_exclusive_sum(float value, out float total) {
    gp_operator = GP_ADD_FLOATS;
    uint total_bits;
    uint before = gp_group_scan(floatBitsToUint(value), total_bits);
    total = uintBitsToFloat(total_bits);
    return uintBitsToFloat(before);
}

uint gp_min(uint value) {
    gp_operator = GP_LEAST;
    return gp_group_reduce(value);
}

uint gp_max(uint value) {
    return ~gp_min(~value);
}

int gp_min(int value) {
    return int(gp_min(uint(value) ^ GP_SIGN) ^ GP_SIGN);
}

int gp_max(int value) {
    return ~gp_min(~value);
}

// Takes and gives a float's bits. As in gpuprim_reduce, a NaN counts as +inf, and -0 is below +0.
uint gp_least_float(uint bits) {
    bits = (bits & ~GP_SIGN) > GP_INFINITY ? GP_INFINITY : bits;
    uint least = gp_min(bits >= GP_SIGN ? ~bits : bits | GP_SIGN);
    return least >= GP_SIGN ? least & ~GP_SIGN : ~least;
}

float gp_min(float value) {
    return uintBitsToFloat(gp_least_float(floatBitsToUint(value)));
}

float gp_max(float value) {
    return uintBitsToFloat(gp_least_float(floatBitsToUint(value) ^ GP_SIGN) ^ GP_SIGN);
}

// Only the first word is used, through an index that is not a constant. When a function returns what it read
// from a fixed place in shared memory, NVIDIA's compiler may read it later, even after the next barrier.
shared uint gp_announcement[2];
#define gp_announced gp_announcement[GP_THREAD / THREADS]

uint gp_value_of(uint value, uint from) {
    if (GP_THREAD == from) {
        gp_announced = value;
    }
    GP_BARRIER();
    value = gp_announced;
    GP_BARRIER();
    return value;
}

int gp_value_of(int value, uint from) {
    return int(gp_value_of(uint(value), from));
}

float gp_value_of(float value, uint from) {
    return uintBitsToFloat(gp_value_of(floatBitsToUint(value), from));
}

#define GP_SUM_OF(T) T gp_sum(T v) { T total; gp_exclusive_sum(v, total); return total; }

#define GP_EACH_COMPONENT(N, call) { for (int c = 0; c < N; c++) { v[c] = call; } return v; }

#define GP_FOR_VECTOR(T, N) \
    T gp_exclusive_sum(T v, out T total) GP_EACH_COMPONENT(N, gp_exclusive_sum(v[c], total[c])) \
    T gp_min(T v) GP_EACH_COMPONENT(N, gp_min(v[c])) \
    T gp_max(T v) GP_EACH_COMPONENT(N, gp_max(v[c])) \
    T gp_value_of(T v, uint from) GP_EACH_COMPONENT(N, gp_value_of(v[c], from)) \
    GP_SUM_OF(T)

GP_SUM_OF(uint) GP_FOR_VECTOR(uvec2, 2) GP_FOR_VECTOR(uvec3, 3) GP_FOR_VECTOR(uvec4, 4)
GP_SUM_OF(int) GP_FOR_VECTOR(ivec2, 2) GP_FOR_VECTOR(ivec3, 3) GP_FOR_VECTOR(ivec4, 4)
GP_SUM_OF(float) GP_FOR_VECTOR(vec2, 2) GP_FOR_VECTOR(vec3, 3) GP_FOR_VECTOR(vec4, 4)
