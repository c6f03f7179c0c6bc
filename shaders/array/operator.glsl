// Defines gp_value and GP_COMBINE for reduce and scan. A value's first word is a number. With INDEXED,
// the next is the index of the item that the number came from. With SEGMENTED, the last is nonzero if a
// segment starts among the value's items, and then combining discards everything before the value.
//
// Numbers travel as uints between op_load and op_store. Min and max compare integers, since GLSL
// may flush denormals and need not honour NaN.

@option TYPE, OP, SATURATE // as in gp_operator
@option INDEXED, SEGMENTED

#define OP_FLOAT (TYPE == GPUPRIM_F32)
#define OP_SIGN 0x80000000u

#if OP == GPUPRIM_SUM

#define OP_IDENTITY 0u
#define op_load(bits) (bits)
#define op_store(number) (number)
#define op_is_nan(number) false // a sum needs no special case for NaN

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

#define OP_IDENTITY (OP == GPUPRIM_MIN ? 0xFFFFFFFFu : 0u)

#if OP_FLOAT
// Ordered as integers, NaNs lie at both ends. Adding OP_TURN wraps them all round to the identity's end.
#define OP_TURN (OP == GPUPRIM_MIN ? 0u - 0x007FFFFFu : 0x007FFFFFu)
#define OP_INFINITY op_load(OP == GPUPRIM_MIN ? 0x7F800000u : 0xFF800000u)

uint op_load(uint bits) {
    return (bits ^ (uint(int(bits) >> 31) | OP_SIGN)) + OP_TURN;
}

bool op_is_nan(uint number) {
    return OP == GPUPRIM_MIN ? number > OP_INFINITY : number < OP_INFINITY;
}

uint op_store(uint number) {
    uint ordered = (op_is_nan(number) ? OP_INFINITY : number) - OP_TURN;
    return ordered >= OP_SIGN ? ordered & ~OP_SIGN : ~ordered;
}
#else
#define op_load(bits) ((bits) ^ (TYPE == GPUPRIM_I32 ? OP_SIGN : 0u))
#define op_is_nan(number) false
#define op_store(number) op_load(number)
#endif

uint op_combine(uint a, uint b) {
    return OP == GPUPRIM_MIN ? min(a, b) : max(a, b);
}

#endif

#define GP_VALUE_WORDS (1 + INDEXED + SEGMENTED)
#define GP_IDENTITY op_value(OP_IDENTITY, GP_NONE, 0u)
#define GP_COMBINE(a, b) op_join(a, b)
#include "lib/value.glsl"

#define op_number(value) gp_word(value, 0)
#define op_index(value) gp_word(value, INDEXED)
#define op_starts(value) gp_word(value, GP_VALUE_WORDS - 1)

gp_value op_value(uint number, uint index, uint starts) {
    return gp_value(uvec3(number, INDEXED != 0 ? index : starts, starts));
}

gp_value op_item(uint bits, uint index, uint starts) {
    return op_value(op_load(bits), index, starts);
}

gp_value op_join(gp_value a, gp_value b) {
    uint starts = op_starts(a) | op_starts(b);
#if SEGMENTED
    a = op_starts(b) != 0u ? GP_IDENTITY : a;
#endif
    uint number = op_combine(op_number(a), op_number(b));
    uint index = min(op_number(a) == number ? op_index(a) : GP_NONE,
                     op_number(b) == number ? op_index(b) : GP_NONE);
    return op_value(number, index, starts);
}

// A cheaper op_join. `a` must hold at least one item, and its index must not be above that of `b`.
gp_value op_follow(gp_value a, gp_value b) {
#if INDEXED && !SEGMENTED
    uint number = op_combine(op_number(a), op_number(b));
    return op_value(number, number == op_number(a) ? op_index(a) : op_index(b), 0u);
#else
    return op_join(a, b);
#endif
}

// Four neighbouring items.
struct op_quad {
    gp_value x, y, z, w;
};

// `first` is the first item's index, and bit k of `starts` says that a segment starts at item k.
op_quad op_items(uvec4 bits, uint first, uint starts) {
    return op_quad(op_item(bits.x, first, starts & 1u), op_item(bits.y, first + 1u, starts & 2u),
                   op_item(bits.z, first + 2u, starts & 4u), op_item(bits.w, first + 3u, starts & 8u));
}

uvec4 op_store4(op_quad q) {
    return uvec4(op_store(op_number(q.x)), op_store(op_number(q.y)), op_store(op_number(q.z)),
                 op_store(op_number(q.w)));
}

gp_value op_fold(op_quad q) {
    return op_join(op_join(op_join(q.x, q.y), q.z), q.w);
}

// Returns the running values after each item if `inclusive`, and otherwise before each.
op_quad op_scan(gp_value before, op_quad q, bool inclusive) {
    gp_value x = op_join(before, q.x);
    gp_value y = op_join(x, q.y);
    gp_value z = op_join(y, q.z);
    gp_value w = op_join(z, q.w);
    return op_quad(inclusive ? x : before, inclusive ? y : x, inclusive ? z : y, inclusive ? w : z);
}
