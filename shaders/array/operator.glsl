// GP_COMBINE and GP_IDENTITY for the defines TYPE, OP (as gpuprim_type and gpuprim_op) and SATURATE.
// Values travel as uints between op_load and op_store. Min and max compare integers, since GLSL
// may flush denormals and need not honour NaN.

#define OP_FLOAT (TYPE == GPUPRIM_F32)
#define OP_SIGN 0x80000000u

#if OP == GPUPRIM_SUM

#define GP_IDENTITY 0u
#define op_load(bits) (bits)
#define op_store(value) (value)

uint op_combine(uint a, uint b) {
#if OP_FLOAT
    precise float sum = uintBitsToFloat(a) + uintBitsToFloat(b);
    return floatBitsToUint(sum);
#elif SATURATE
    return a + min(b, ~a);
#else
    return a + b;
#endif
}

#else

#if OP_FLOAT
// The infinities, as op_load gives them.
#define GP_IDENTITY (OP == GPUPRIM_MIN ? 0xFF800000u : 0x007FFFFFu)

uint op_load(uint bits) {
    bool is_nan = (bits & ~OP_SIGN) > 0x7F800000u;
    return is_nan ? GP_IDENTITY : bits >= OP_SIGN ? ~bits : bits | OP_SIGN;
}

uint op_store(uint value) {
    return value >= OP_SIGN ? value & ~OP_SIGN : ~value;
}
#else
#define GP_IDENTITY (OP == GPUPRIM_MIN ? 0xFFFFFFFFu : 0u)
#define op_load(bits) ((bits) ^ (TYPE == GPUPRIM_I32 ? OP_SIGN : 0u))
#define op_store(value) op_load(value)
#endif

uint op_combine(uint a, uint b) {
    return OP == GPUPRIM_MIN ? min(a, b) : max(a, b);
}

#endif

#define GP_COMBINE(a, b) op_combine(a, b)

uvec4 op_load4(uvec4 bits) {
    return uvec4(op_load(bits.x), op_load(bits.y), op_load(bits.z), op_load(bits.w));
}

uvec4 op_store4(uvec4 v) {
    return uvec4(op_store(v.x), op_store(v.y), op_store(v.z), op_store(v.w));
}

uvec4 op_combine4(uvec4 a, uvec4 b) {
    return uvec4(op_combine(a.x, b.x), op_combine(a.y, b.y), op_combine(a.z, b.z),
                 op_combine(a.w, b.w));
}

uint op_fold(uvec4 v) {
    return op_combine(op_combine(op_combine(v.x, v.y), v.z), v.w);
}
