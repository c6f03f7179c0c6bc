// Maps keys to unsigned integers that ascend in the wanted order. src/array/key_order.c supplies
// the defines KEY_WORDS and FLOAT_KEYS, and the params: key_flip, which reverses the order or moves
// the sign, and key_mask_low and key_mask_high, the bits that are compared.

#if KEY_WORDS == 2
#define key_t uvec2

key_t key_rank(key_t key) {
    return (key ^ key_flip) & uvec2(key_mask_low, key_mask_high);
}

bool rank_less(key_t a, key_t b) {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

key_t next_rank(key_t rank) {
    return rank + uvec2(1u, uint(rank.x == GP_NONE));
}

// The 8 bits from `bit` up.
uint rank_digit(key_t rank, uint bit) {
    uint low = bit < 32u ? rank.x : rank.y;
    uint high = bit < 32u ? rank.y : 0u;
    return (low >> (bit & 31u) | high << 1 << (~bit & 31u)) & 0xFFu;
}

uint key_digit(key_t key, uint bit) {
    return rank_digit(key_rank(key), bit);
}
#else
#define key_t uint

// Both zeros get one rank, and all NaNs another. -inf gets the lowest of all and NaN the highest, so
// either direction has a key that comes last by every digit.
uint key_bits(key_t key) {
#if FLOAT_KEYS
    uint magnitude = key & 0x7FFFFFFFu;
    uint number = key == magnitude ? 0x7F800000u + magnitude : 0x7F800000u - magnitude;
    key = magnitude > 0x7F800000u ? 0xFFFFFFFFu : number;
#endif
    return key;
}

key_t key_rank(key_t key) {
    return (key_bits(key) ^ key_flip) & key_mask_low;
}

bool rank_less(key_t a, key_t b) {
    return a < b;
}

key_t next_rank(key_t rank) {
    return rank + 1u;
}

uint rank_digit(key_t rank, uint bit) {
    return rank >> bit & 0xFFu;
}

// rank_digit of key_rank, arranged so that only two operations depend on an integer key.
uint key_digit(key_t key, uint bit) {
    return (key_bits(key) >> bit ^ key_flip >> bit) & (key_mask_low >> bit & 0xFFu);
}
#endif

key_t last_key() {
    return key_t(FLOAT_KEYS != 0 && key_flip != 0u ? 0xFF800000u : ~key_flip);
}

// Every kernel that orders keys has a buffer called `keys`, GP_WIDE if they have two words.
key_t read_key(uint item) {
#if KEY_WORDS == 2
    return keys_pair(item);
#else
    return keys(item);
#endif
}
