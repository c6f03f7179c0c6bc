// The vertices that are not in the giant: the set that most edges seem to lead to, once a sample is joined.

@inout outsiders // a flag, then a bit for each vertex

#define SKIPS_THE_REST outsiders(0u) // nonzero if the offsets are broken, or there is no vertex
#define outsider_bits(word) outsiders((word) + 1u)

bool is_outsider(uint vertex) {
    return (outsider_bits(vertex / 32u) & 1u << vertex % 32u) != 0u;
}
