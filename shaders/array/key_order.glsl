// Maps keys to ranks: unsigned integers that ascend in the wanted order.

@option KEY_WORDS, FLOAT_KEYS
@param uint key_flip                    // XORed in, to reverse the order or to put negative integers first
@param uint key_mask_low, key_mask_high // the bits that are compared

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

// Both zeros get one rank, and all NaNs the one after +inf. Negative NaNs get there by wrapping round.
uint float_rank(uint bits) {
    uint negative = uint(int(bits) >> 31);
    return min(0x7F800000u + ((bits & 0x7FFFFFFFu) ^ negative) - negative, 0xFF000001u);
}

// Whether each rank from `least` to least + width belongs to one key only.
bool ranks_name_keys(uint least, uint width) {
    bool has_zero = (0x7F800000u ^ key_flip) - least <= width;
    bool has_nan = (0xFF000001u ^ key_flip) - least <= width;
    return key_mask_low == GP_NONE && (FLOAT_KEYS == 0 || !(has_zero || has_nan));
}

// The key of such a rank.
key_t key_of_rank(uint rank) {
    uint bits = rank ^ key_flip;
    return FLOAT_KEYS == 0 ? bits : bits >= 0x7F800000u ? bits - 0x7F800000u : 0xFF800000u - bits;
}

uint key_bits(key_t key) {
    return FLOAT_KEYS != 0 ? float_rank(key) : key;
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

// Every kernel that orders keys declares a block called `keys`, which is `wide` if they can have two words.
key_t read_key(uint item) {
#if KEY_WORDS == 2
    return keys_pair(item);
#else
    return keys(item);
#endif
}
