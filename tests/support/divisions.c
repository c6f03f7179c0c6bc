#include "divisions.h"

#include <stdlib.h>

typedef struct builder {
    division d;
    uint32_t room;
    uint32_t at, end;
} builder;

/* Adds a segment, which is cut short at the end of the items. */
static void add(builder *b, uint32_t length) {
    if (b->d.count + 2 > b->room) {
        b->room *= 2;
        uint32_t *grown = realloc(b->d.offsets, sizeof *grown * b->room);
        if (!grown) {
            abort();
        }
        b->d.offsets = grown;
    }
    b->at += length < b->end - b->at ? length : b->end - b->at;
    b->d.offsets[++b->d.count] = b->at;
}

static void add_many(builder *b, uint32_t segments, uint32_t length) {
    for (uint32_t i = 0; i < segments; i++) {
        add(b, length);
    }
}

static void shuffle(rng *r, uint32_t *words, uint32_t count) {
    for (uint32_t i = count; i > 1; i--) {
        uint32_t other = rng_below(r, i);
        uint32_t word = words[i - 1];
        words[i - 1] = words[other];
        words[other] = word;
    }
}

static void add_lengths_like_tiles(builder *b, rng *r) {
    uint32_t lengths[3 * 64];
    uint32_t count = 0;
    for (uint32_t tile = 1; tile <= 16384; tile++) {
        bool is_radix_tile = (tile % 256 == 0 && tile >= 256 * 4 && tile <= 256 * 22) ||
                             (tile % 512 == 0 && tile >= 512 * 4 && tile <= 512 * 22);
        for (uint32_t i = 0; i < 3 && (is_radix_tile || (tile & (tile - 1)) == 0); i++) {
            lengths[count++] = tile - 1 + i;
        }
    }
    shuffle(r, lengths, count);
    for (uint32_t i = 0; i < count && b->at < b->end; i++) {
        add(b, lengths[i]);
    }
}

static void add_sparsely(builder *b, rng *r) {
    uint32_t items = b->end - b->at;
    uint32_t stretch = items / 4 + 300;
    add_many(b, stretch, 0);
    for (uint32_t part = 1; part <= 3; part++) {
        while (b->end - b->at > items / 3 * (3 - part)) {
            add(b, rng_below(r, 2u << rng_below(r, 10)));
            add_many(b, rng_below(r, 4), 0);
        }
        add_many(b, stretch, 0);
    }
}

static uint32_t up_to_edge(uint32_t at, uint32_t tile) {
    return tile - at % tile;
}

static uint32_t next_length(rng *r, division_pattern pattern, uint32_t at, uint32_t items) {
    switch (pattern) {
    case DIVIDE_TINY:
        return rng_below(r, 4);
    case DIVIDE_SHORT:
        return 1 + rng_below(r, 64);
    case DIVIDE_MEDIUM:
        return 1 + rng_below(r, 4096);
    case DIVIDE_IN_SIXTEEN:
        return (items + 15) / 16;
    case DIVIDE_MIXED:
        return rng_below(r, 1u << rng_below(r, 16));
    case DIVIDE_AROUND_TILES:
        return (at + 1) % LEAST_TILE < 2 ? 1 : up_to_edge(at, LEAST_TILE) - 1;
    case DIVIDE_ON_TILES:
        return up_to_edge(at, LEAST_TILE << rng_below(r, 7));
    case DIVIDE_NEAR_TILES: {
        uint32_t length = up_to_edge(at + 1, LEAST_TILE << rng_below(r, 7));
        return length + rng_below(r, 3);
    }
    default:
        return 1;
    }
}

division make_division(rng *r, division_pattern pattern, uint32_t first, uint32_t end) {
    builder b = {{malloc(16 * sizeof(uint32_t)), 0}, 16, first, end};
    if (!b.d.offsets) {
        abort();
    }
    b.d.offsets[0] = first;
    uint32_t items = end - first;
    switch (pattern) {
    case DIVIDE_INTO_NONE:
        return b.d;
    case DIVIDE_INTO_EMPTY:
        add_many(&b, 1000, 0);
        return b.d;
    case DIVIDE_WHOLE:
        add(&b, items);
        break;
    case DIVIDE_SPARSELY:
        add_sparsely(&b, r);
        break;
    case DIVIDE_AROUND_GIANT:
        add_many(&b, rng_below(r, items / 2 + 1), 1);
        add(&b, items - items / 2);
        break;
    default:
        break;
    }
    while (b.at < end) {
        if (pattern == DIVIDE_LIKE_TILES) {
            add_lengths_like_tiles(&b, r);
        } else {
            add(&b, next_length(r, pattern, b.at, items));
        }
    }
    return b.d;
}

bool division_is_sound(division d, uint32_t item_count) {
    for (uint32_t s = 0; s < d.count; s++) {
        if (d.offsets[s] > d.offsets[s + 1] || d.offsets[s + 1] > item_count) {
            return false;
        }
    }
    return true;
}

static uint32_t flawed_offset(rng *r, division_flaw flaw, division d, uint32_t s, uint32_t chosen,
                              uint32_t item_count) {
    uint32_t offset = d.offsets[s];
    switch (flaw) {
    case FLAW_END_PAST_COUNT:
        return s == d.count ? item_count + 1 : offset;
    case FLAW_END_HUGE:
        return s == d.count ? UINT32_MAX : offset;
    case FLAW_ALL_PAST_COUNT:
        return item_count + 1 + offset;
    case FLAW_FIRST_HIGH:
        return s == 0 ? item_count : offset;
    case FLAW_LAST_LOW:
        return s == d.count ? 0 : offset;
    case FLAW_STEP_BACK:
        return s == chosen ? d.offsets[s - 1] - 1 : offset;
    case FLAW_DIP:
        return s == chosen ? 0 : offset;
    case FLAW_SPIKE:
        return s == chosen ? 0x80000000u + offset : offset;
    case FLAW_REVERSED:
        return item_count - offset;
    case FLAW_ZIGZAG:
        return s % 2 ? item_count : 0;
    case FLAW_JUNK:
        return rng_u32(r);
    default:
        return offset;
    }
}

void spoil_division(rng *r, division_flaw flaw, division d, uint32_t item_count) {
    uint32_t chosen = 1 + rng_below(r, d.count);
    for (uint32_t s = 0; s <= d.count; s++) {
        d.offsets[s] = flawed_offset(r, flaw, d, s, chosen, item_count);
    }
    if (flaw == FLAW_SHUFFLED) {
        shuffle(r, d.offsets, d.count + 1);
    }
    if (division_is_sound(d, item_count)) {
        d.offsets[chosen - 1] = item_count;
        d.offsets[chosen] = item_count - 1;
    }
}
