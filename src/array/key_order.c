/* The order of keys that sorts, searches, runs and selections share. */
#include "array/steps.h"

uint32_t gp_key_size(gpuprim_type type) {
    return type == GPUPRIM_U64 ? 8 : 4;
}

gp_key_order gp_check_key_order(gp_call *call, gpuprim_type type, bool descending,
                                uint32_t first_bit, uint32_t bit_count) {
    uint32_t bits = 8 * gp_key_size(type);
    bool is_signed = type == GPUPRIM_I32 || type == GPUPRIM_F32;
    if (type == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "key_type is 0, and has no default");
    } else if (!is_signed && type != GPUPRIM_U32 && type != GPUPRIM_U64) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "key_type is %d, which is no gpuprim_type", (int)type);
    } else if (first_bit >= bits || bit_count > bits - first_bit) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "first_bit is %u and bit_count is %u, but a key has %u bits", first_bit, bit_count,
                bits);
    } else if (is_signed && (first_bit != 0 || bit_count % bits != 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "first_bit is %u and bit_count is %u, but only unsigned keys take a bit range",
                first_bit, bit_count);
    } else {
        return (gp_key_order){type, descending, first_bit,
                              bit_count ? bit_count : bits - first_bit};
    }
    return (gp_key_order){.type = GPUPRIM_U32, .bit_count = 32};
}

gp_array_key_order_part gp_key_order_part(gp_key_order order) {
    uint64_t mask = UINT64_MAX >> (64 - order.bit_count) << order.first_bit;
    uint32_t sign = order.type == GPUPRIM_I32 ? 0x80000000u : 0;
    return (gp_array_key_order_part){.KEY_WORDS = gp_key_size(order.type) / 4,
                                     .FLOAT_KEYS = order.type == GPUPRIM_F32,
                                     .key_flip = order.descending ? ~sign : sign,
                                     .key_mask_low = (uint32_t)mask,
                                     .key_mask_high = (uint32_t)(mask >> 32)};
}
