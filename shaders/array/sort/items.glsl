// The keys and values of a sort. Either output may be absent.
#include "array/key_order.glsl"

@in wide keys
@in values
@out wide out_keys
@out out_values
@option READS_PAIRS  // an item of `keys` is a key and its value, and `values` is absent
@option WRITES_PAIRS // likewise for `out_keys` and `out_values`

#define VALUES_ARE_INDICES (HAS_values == 0 && READS_PAIRS == 0)

uint read_value(uint item) {
    return VALUES_ARE_INDICES ? item : READS_PAIRS != 0 ? keys_word(item, 1u) : values(item);
}

void write_item(uint target, key_t key, uint value) {
#if WRITES_PAIRS
    out_keys_set_pair(target, uvec2(key, value));
#elif KEY_WORDS == 2
    out_keys_set_pair(target, key);
#else
    out_keys(target) = key;
#endif
    out_values(target) = value;
}
