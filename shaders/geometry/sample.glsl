// Which of `count` items a sample is. The golden ratio spreads the samples evenly, and falls in step with no
// lattice.
uint sampled_item(uint number, uint count) {
    uint item, fraction;
    umulExtended(number * 0x9E3779B9u, count, item, fraction);
    return item;
}
