// The keys and values of a sort. Either output may be absent.
#include "array/key_order.glsl"

@in wide keys
@in values
@out wide out_keys
@out out_values

// With no values, an item's value is its index.
uint read_value(uint item) {
    return HAS_values != 0 ? values(item) : item;
}

void write_key(uint target, key_t key) {
#if KEY_WORDS == 2
    out_keys_set_pair(target, key);
#else
    out_keys(target) = key;
#endif
}

void write_value(uint target, uint value) {
    out_values(target) = value;
}
