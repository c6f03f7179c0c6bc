// Numbers that the compiler cannot know, for code that it must not simplify. Whoever includes this
// first defines GP_OPAQUE_ZERO: a uniform or a word of a buffer, which is 0 at run time.

uint gp_opaque(uint number) {
    return number + GP_OPAQUE_ZERO;
}

// llvmpipe before Mesa 25 allows a shader 65,535 loop iterations in all, and from then on ends every
// loop after its first. So a loop of two iterations shows whether an earlier loop may have been cut.
bool gp_loops_are_whole() {
    uint sum = 0u;
    for (uint i = 0u; i < gp_opaque(2u); i++) {
        sum += i + 1u;
    }
    return sum == 3u;
}
