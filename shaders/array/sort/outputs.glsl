// Writes to a sort's outputs, either of which may be absent.
#include "array/key_order.glsl"

void write_key(uint target, key_t key) {
#if HAS_out_keys && KEY_WORDS == 2
    out_keys_set_pair(target, key);
#elif HAS_out_keys
    out_keys(target) = key;
#endif
}

void write_value(uint target, uint value) {
#if HAS_out_values
    out_values(target) = value;
#endif
}
