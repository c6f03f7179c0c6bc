/* The random choices that all operations share. */
#include "sequence.h"
#include "sizes.h"

uint32_t below(sequence *s, uint32_t bound) {
    return rng_below(&s->random, bound);
}

bool one_in(sequence *s, uint32_t times) {
    return below(s, times) == 0;
}

static uint32_t answer(rng hash, const char *name, uint32_t bound) {
    for (; *name; name++) {
        hash.state = rng_u64(&hash) + (unsigned char)*name;
    }
    return rng_below(&hash, bound);
}

uint32_t variant(const sequence *s, const char *name, uint32_t bound) {
    return answer((rng){s->palette + s->variant}, name, bound);
}

uint32_t fashion(const sequence *s, const char *name, uint32_t bound) {
    return answer((rng){s->palette - s->batch}, name, bound);
}

static uint32_t seam_size(sequence *s) {
    const size_list seams = one_in(s, 8) ? large_sort_seam_sizes() : seam_sizes();
    return seams.sizes[below(s, seams.count)];
}

uint32_t some_size(sequence *s, uint32_t most) {
    const uint32_t kind = below(s, 32);
    if (kind == 0) {
        return most - below(s, most - most / 4);
    }
    uint32_t size;
    if (kind < 3) {
        size = below(s, greatest(most / 16, 1));
    } else if (kind < 10) {
        size = seam_size(s);
    } else {
        size = below(s, 16u << below(s, 10));
    }
    return size <= most ? size : below(s, most + 1);
}

bool may_provoke(sequence *s, gpuprim_fault fault) {
    return (s->allowed_faults & fault) != 0 && one_in(s, 3);
}
