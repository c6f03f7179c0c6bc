// The exact k nearest. The candidates are a short sorted list in registers, which starts as blanks
// at the search's bound. A larger k takes several rounds, each of which searches for the next
// nearest beyond the last: that is several times faster than one long list, or a heap, in memory.

// The grid's code for far queries slows the others by up to half on NVIDIA, so it is off by default.
#ifndef gpm_impl_FAR_CODE
#define gpm_impl_FAR_CODE 0
#endif

#define gpm_impl_ROUNDS ((gpm_MAX_K + 31) / 32)
#define gpm_impl_SHARE ((gpm_MAX_K + gpm_impl_ROUNDS - 1) / gpm_impl_ROUNDS)

// Every step over the list is written out: one computed index would move it to memory.
#define gpm_impl_4(X, i) X((i)) X((i + 1)) X((i + 2)) X((i + 3))
#define gpm_impl_8(X, i) gpm_impl_4(X, i) gpm_impl_4(X, i + 4)
#define gpm_impl_16(X, i) gpm_impl_8(X, i) gpm_impl_8(X, i + 8)
#if gpm_impl_SHARE <= 4
#define gpm_impl_ROOM 4
#define gpm_impl_EACH(X) gpm_impl_4(X, 0)
#elif gpm_impl_SHARE <= 8
#define gpm_impl_ROOM 8
#define gpm_impl_EACH(X) gpm_impl_8(X, 0)
#elif gpm_impl_SHARE <= 12
#define gpm_impl_ROOM 12
#define gpm_impl_EACH(X) gpm_impl_8(X, 0) gpm_impl_4(X, 8)
#elif gpm_impl_SHARE <= 16
#define gpm_impl_ROOM 16
#define gpm_impl_EACH(X) gpm_impl_16(X, 0)
#elif gpm_impl_SHARE <= 24
#define gpm_impl_ROOM 24
#define gpm_impl_EACH(X) gpm_impl_16(X, 0) gpm_impl_8(X, 16)
#else
#define gpm_impl_ROOM 32
#define gpm_impl_EACH(X) gpm_impl_16(X, 0) gpm_impl_16(X, 16)
#endif

// ---- The list: worst first, zeros after the first k, and among equals the latest first. ----

uint gpm_impl_keys[gpm_impl_ROOM + 1];
uint gpm_impl_indices[gpm_impl_ROOM + 1];

#define gpm_impl_BLANK(i)                                                                          \
    gpm_impl_keys[i] = uint(i) < k ? bound : 0u;                                                   \
    gpm_impl_indices[i] = gpm_NONE;

void gpm_impl_clear(uint k, uint bound) {
    gpm_impl_EACH(gpm_impl_BLANK)
    gpm_impl_BLANK(gpm_impl_ROOM)
}

#define gpm_impl_INSERT(i)                                                                         \
    moved = key < gpm_impl_keys[i + 1] ? gpm_impl_indices[i + 1] : index;                          \
    gpm_impl_indices[i] = key < gpm_impl_keys[i] ? moved : gpm_impl_indices[i];                    \
    gpm_impl_keys[i] = max(min(key, gpm_impl_keys[i]), gpm_impl_keys[i + 1]);

void gpm_impl_replace_worst(uint key, uint index) {
    uint moved;
    gpm_impl_EACH(gpm_impl_INSERT)
}

#define gpm_impl_PUSH_BACK(i)                                                                      \
    gpm_impl_keys[gpm_impl_ROOM - i] = gpm_impl_keys[gpm_impl_ROOM - 1 - i];                       \
    gpm_impl_indices[gpm_impl_ROOM - i] = gpm_impl_indices[gpm_impl_ROOM - 1 - i];

// Blanks push the nearest to the list's end, from where each rank has a fixed place.
void gpm_impl_rank(uint k) {
    for (uint size = k; size < uint(gpm_impl_ROOM); size++) {
        gpm_impl_EACH(gpm_impl_PUSH_BACK)
        gpm_impl_indices[0] = gpm_NONE;
    }
}

#define gpm_impl_RANKED_INDEX(i) gpm_impl_indices[gpm_impl_ROOM - 1 - (i)]
#define gpm_impl_RANKED_KEY(i)                                                                     \
    (gpm_impl_RANKED_INDEX(i) == gpm_NONE ? gpm_impl_INFINITY_BITS                                 \
                                          : gpm_impl_keys[gpm_impl_ROOM - 1 - (i)])

// ---- One search ----

// Earlier rounds gave every point with a key below `least`, and the first `ties` with that key. A
// cursor meets points in one order whatever the bound, so a count is enough to name those.
struct gpm_impl_given {
    uint least;
    uint ties;
};

uint gpm_impl_mark_if_wanted(gpm_impl_search search, uint least, uint slot, uint mark) {
    uint key = gpm_impl_key(gpm_point(slot) - search.position);
    return key - least < search.bound - least ? mark : 0u;
}

// A bit for each of up to 32 slots whose key is from `least` up to the bound. Marking first and
// inserting after lets a subgroup insert as often as its busiest member, not once for every slot.
uint gpm_impl_mark(gpm_impl_search search, uint least, uint size) {
    uint marks = 0u;
    for (uint i = 0u; i < size; i += 4u) {
        uint four = gpm_impl_mark_if_wanted(search, least, search.slot + i, 1u) |
                    gpm_impl_mark_if_wanted(search, least, search.slot + i + 1u, 2u) |
                    gpm_impl_mark_if_wanted(search, least, search.slot + i + 2u, 4u) |
                    gpm_impl_mark_if_wanted(search, least, search.slot + i + 3u, 8u);
        marks |= four << i;
    }
    return marks & (0xFFFFFFFFu >> (32u - size));
}

void gpm_impl_offer(inout gpm_impl_search search, gpm_impl_cursor cursor,
                    inout gpm_impl_given given, uint slot, uint skip) {
    uvec4 record = gpm_impl_record(slot);
    vec3 point = uintBitsToFloat(record.xyz);
    uint key = gpm_impl_key(point - search.position);
    if (key < search.bound && record.w != skip && gpm_impl_belongs(cursor, point)) {
        if (gpm_impl_ROUNDS > 1 && key == given.least && given.ties != 0u) {
            given.ties--;
        } else {
            gpm_impl_replace_worst(key, record.w);
            search.bound = gpm_impl_keys[0];
        }
    }
}

// Nothing can beat a list that is all at the least key, which ends the search among duplicates.
void gpm_impl_fill(inout gpm_impl_search search, gpm_impl_given given, uint k, uint skip) {
    gpm_impl_cursor cursor = gpm_impl_start(search.position, gpm_impl_FAR_CODE != 0);
    gpm_impl_clear(k, search.bound);
    while (gpm_impl_next_range(search, cursor, gpm_impl_NEAR_FIRST)) {
        while (search.slot < search.end && search.bound > given.least) {
            uint size = min(search.end - search.slot, 32u);
            uint marks = gpm_impl_mark(search, given.least, size);
            for (; marks != 0u; marks &= marks - 1u) {
                gpm_impl_offer(search, cursor, given, search.slot + uint(findLSB(marks)), skip);
            }
            search.slot += size;
        }
        search.ended = search.bound <= given.least;
    }
}

// ---- Rounds ----

struct gpm_impl_rounds {
    gpm_impl_search search; // as a round starts; ended once no point is left to find
    uint skip;
    gpm_impl_given given;
    uint guess; // a bound that will most likely do for the next round
    bool complete;
};

gpm_impl_rounds gpm_impl_begin_rounds(vec3 position, float max_radius, uint skip) {
    gpm_impl_search search = gpm_impl_begin(position, max_radius);
    return gpm_impl_rounds(search, skip, gpm_impl_given(0u, 0u), search.bound, true);
}

#define gpm_impl_COUNT_TIE(i) ties += uint(gpm_impl_keys[i] == worst);

// The next round's points seldom spread twice as far as this round's did.
void gpm_impl_raise_least(inout gpm_impl_rounds rounds) {
    uint worst = gpm_impl_keys[0];
    uint ties = worst == rounds.given.least ? rounds.given.ties : 0u;
    gpm_impl_EACH(gpm_impl_COUNT_TIE)
    float reached = uintBitsToFloat(worst);
    float spread = reached - uintBitsToFloat(rounds.given.least);
    uint guess = floatBitsToUint(reached + 2.0 * spread);
    rounds.guess = guess > worst ? min(guess, rounds.search.bound) : rounds.search.bound;
    rounds.given = gpm_impl_given(worst, ties);
}

// Ranks the next k points, where k is at most the list's room, and less only in the last round.
void gpm_impl_next_round(inout gpm_impl_rounds rounds, uint k) {
    bool retry;
    do {
        gpm_impl_search search = rounds.search;
        search.bound = rounds.guess;
        search.ended = search.ended || k == 0u;
        gpm_impl_fill(search, rounds.given, k, rounds.skip);

        bool short_of_k = gpm_impl_indices[0] == gpm_NONE;
        retry = short_of_k && search.work > 0 && rounds.guess != rounds.search.bound;
        rounds.complete = rounds.complete && search.ended &&
                          (retry || !short_of_k || rounds.guess == rounds.search.bound);
        rounds.search.work = search.work;
        rounds.search.ended = short_of_k && !retry;
        rounds.guess = rounds.search.bound;
    } while (gpm_impl_ROUNDS > 1 && retry);

    if (gpm_impl_ROUNDS > 1 && !rounds.search.ended) {
        gpm_impl_raise_least(rounds);
    }
    gpm_impl_rank(k);
}

// ---- For the host ----

struct gpm_nearest {
    uint count;
    bool complete;
    uint index[gpm_MAX_K];
    float distance2[gpm_MAX_K];
};

#define gpm_impl_REPORT(i)                                                                         \
    if (first + i < gpm_MAX_K) {                                                                   \
        result.index[first + i] = gpm_impl_RANKED_INDEX(i);                                        \
        result.distance2[first + i] = uintBitsToFloat(gpm_impl_RANKED_KEY(i));                     \
        result.count += uint(gpm_impl_RANKED_INDEX(i) != gpm_NONE);                                \
    }

// With one round, `first` is a constant, and so are the places that the ranks go to.
#define gpm_impl_EACH_ROUND(first, k)                                                              \
    for (int first = 0; first < (gpm_impl_ROUNDS > 1 ? k : 1); first += gpm_impl_ROOM)

gpm_nearest gpm_find_nearest(vec3 position, uint k, float max_radius, uint skip) {
    int wanted = int(min(k, uint(gpm_MAX_K)));
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(position, max_radius, skip);
    gpm_nearest result;
    result.count = 0u;
    // The header's last word is a 0 that the compiler cannot see, so it keeps the rounds a loop.
    gpm_impl_EACH_ROUND(first, gpm_MAX_K + int(gpm_impl_data[4].w & 1u)) {
        gpm_impl_next_round(rounds, uint(clamp(wanted - first, 0, gpm_impl_ROOM)));
        gpm_impl_EACH(gpm_impl_REPORT)
    }
    result.complete = gpm_impl_is_sound() && rounds.complete && k <= uint(gpm_MAX_K);
    return result;
}
