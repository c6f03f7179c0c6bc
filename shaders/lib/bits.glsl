// Use these in place of findLSB, findMSB and bitCount. In GLSL ES those return lowp, so an expression
// such as `1u << findMSB(x)` is worked out in 16 bits or fewer.

// This and gp_highest_bit return GP_NONE if no bit is set.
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
