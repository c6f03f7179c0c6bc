// Use these in place of the built-ins. In GLSL ES, theirs is a lowp result, and an expression such as
// `1u << findMSB(x)` is then worked out in 16 bits or fewer.

// GP_NONE if no bit is set, as for the next.
uint gp_lowest_bit(uint word) {
    int bit = findLSB(word);
    return uint(bit);
}

uint gp_highest_bit(uint word) {
    int bit = findMSB(word);
    return uint(bit);
}

uint gp_bit_count(uint word) {
    int bits = bitCount(word);
    return uint(bits);
}
