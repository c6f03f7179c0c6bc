// The exact k nearest. The candidates are a short sorted list in registers, which starts as blanks whose
// key is the search's bound. A larger k takes several rounds, each of which finds the nearest points
// beyond those of the round before. That is several times faster than a long list or a heap in memory.

#define gpm_impl_ROUNDS ((gpm_MAX_K + gpm_impl_LONGEST - 1) / gpm_impl_LONGEST)
#define gpm_impl_SHARE ((gpm_MAX_K + gpm_impl_ROUNDS - 1) / gpm_impl_ROUNDS)

// The list's length. Every loop over the list is unrolled, to keep it in registers.
#if gpm_impl_SHARE <= 16
#define gpm_impl_ROOM ((gpm_impl_SHARE + 3) / 4 * 4)
#else
#define gpm_impl_ROOM ((gpm_impl_SHARE + 7) / 8 * 8)
#endif
#define GP_UNROLL_COUNT gpm_impl_ROOM
#include "lib/unroll.glsl"
#include "modules/neighbours/marks.glsl"

// ---- The list: worst first, zeros after the first k, and among equals the latest first. ----

uint gpm_impl_keys[gpm_impl_ROOM + 1];
uint gpm_impl_indices[gpm_impl_ROOM + 1];

void gpm_impl_clear(uint k, uint bound) {
    GP_UNROLL(i, gpm_impl_keys[i] = i < k ? bound : 0u; gpm_impl_indices[i] = gpm_NONE)
    gpm_impl_keys[gpm_impl_ROOM] = uint(gpm_impl_ROOM) < k ? bound : 0u;
    gpm_impl_indices[gpm_impl_ROOM] = gpm_NONE;
}

// Place i takes the entry at i + 1, or the new point, or stays as it is. NVIDIA compiles the two `if`s
// into two moves of the index, whereas nested ?: would take four.
#define gpm_impl_INSERT(i)                                                                         \
    if (key < gpm_impl_keys[i]) gpm_impl_indices[i] = index;                                       \
    if (key < gpm_impl_keys[i + 1u]) gpm_impl_indices[i] = gpm_impl_indices[i + 1u];               \
    gpm_impl_keys[i] = max(min(key, gpm_impl_keys[i]), gpm_impl_keys[i + 1u])

void gpm_impl_replace_worst(uint key, uint index) {
    GP_UNROLL(i, gpm_impl_INSERT(i))
}

// Where the i-th nearest is, once the list is ranked.
#define gpm_impl_PLACE(i) (uint(gpm_impl_ROOM) - 1u - (i))

#define gpm_impl_PUSH_BACK(place)                                                                  \
    gpm_impl_keys[place + 1u] = gpm_impl_keys[place];                                              \
    gpm_impl_indices[place + 1u] = gpm_impl_indices[place]

// Shifts the list one place towards its end, and puts a blank at its start.
void gpm_impl_drop_last() {
    GP_UNROLL(i, gpm_impl_PUSH_BACK(gpm_impl_PLACE(i)))
    gpm_impl_indices[0] = gpm_NONE;
}

// Shifts a list of k entries until the nearest is in the last place, where gpm_impl_PLACE expects it.
void gpm_impl_rank(uint k) {
    for (uint size = k; size < uint(gpm_impl_ROOM); size++) {
        gpm_impl_drop_last();
    }
}

#define gpm_impl_RANKED_INDEX(i) gpm_impl_indices[gpm_impl_PLACE(i)]
#define gpm_impl_RANKED_KEY(i)                                                                     \
    (gpm_impl_RANKED_INDEX(i) == gpm_NONE ? gpm_impl_INFINITY_BITS : gpm_impl_keys[gpm_impl_PLACE(i)])

// ---- One search ----

// Earlier rounds returned every point with a key below `least`, and the first `ties` points with exactly
// that key. A cursor meets points in the same order whatever the bound, so a count identifies them.
struct gpm_impl_given {
    uint least;
    uint ties;
};

// Whether to weed the marks, in place of asking if each offered point belongs. That is quicker where few
// ranges are mixed.
#ifndef gpm_impl_WEEDS
#define gpm_impl_WEEDS false
#endif

void gpm_impl_offer(inout gpm_impl_search search, gpm_impl_cursor cursor,
                    inout gpm_impl_given given, uint slot, uint skip) {
    uvec4 record = gpm_impl_record(slot);
    vec3 point = uintBitsToFloat(record.xyz);
    uint key = gpm_impl_key(gpm_impl_delta(search, point));
    if (key < search.bound && record.w != skip &&
        (gpm_impl_WEEDS || gpm_impl_belongs(search, cursor, point))) {
        if (gpm_impl_ROUNDS > 1 && key == given.least && given.ties != 0u) {
            given.ties--;
        } else {
            gpm_impl_replace_worst(key, record.w);
            search.bound = gpm_impl_keys[0];
        }
    }
}

// Runs one search. It ends early once all k keys equal `given.least`, since no point can then do better.
// That keeps it short among many duplicates.
void gpm_impl_fill(inout gpm_impl_search search, gpm_impl_given given, uint k, uint skip) {
    gpm_impl_cursor cursor = gpm_impl_start(search.position);
    gpm_impl_clear(k, search.bound);
    while (gpm_impl_next_range(search, cursor, gpm_impl_NEAR_FIRST)) {
        while (search.slot < search.end && search.bound > given.least) {
            uint size = min(search.end - search.slot, 32u);
            uint marks = gpm_impl_mark(search, given.least, gpm_NONE, size);
            if (gpm_impl_WEEDS) {
                marks = gpm_impl_weed(search, cursor, marks);
            }
            for (; marks != 0u; marks &= marks - 1u) {
                gpm_impl_offer(search, cursor, given, search.slot + gp_lowest_bit(marks), skip);
            }
            search.slot += size;
        }
        search.ended = search.bound <= given.least;
        if (gpm_impl_ROUNDS > 1 && search.ended) {
            // The next round gets back what the untested rest of the range was charged.
            search.work = max(search.work, 0) + int(search.end - search.slot);
        }
    }
}

// ---- Rounds ----

struct gpm_impl_rounds {
    gpm_impl_search start; // what each search starts from; ended once no point is left to find
    uint skip;
    gpm_impl_given given;
    uint guess; // a bound that is probably large enough for the next round, or else start.bound
    bool complete;
};

gpm_impl_rounds gpm_impl_begin_rounds(vec3 position, float max_radius, uint skip) {
    gpm_impl_search start = gpm_impl_begin(position, max_radius);
    return gpm_impl_rounds(start, skip, gpm_impl_given(0u, 0u), start.bound, true);
}

// Searches with the guess as its bound, then discards the guess. Returns whether to search again: that
// is when fewer than k points lay within the guess, and the budget has work left to look beyond it.
bool gpm_impl_search_within_guess(inout gpm_impl_rounds rounds, uint k) {
    gpm_impl_search search = rounds.start;
    search.bound = rounds.guess;
    search.ended = search.ended || k == 0u;
    gpm_impl_fill(search, rounds.given, k, rounds.skip);

    bool short_of_k = gpm_impl_indices[0] == gpm_NONE;
    bool guess_was_low = short_of_k && rounds.guess != rounds.start.bound;
    bool again = guess_was_low && search.work > 0;
    bool ran_out_of_work = !search.ended || (guess_was_low && !again);

    rounds.complete = rounds.complete && !ran_out_of_work;
    // The default budget is renewed for each search: one cannot exhaust `work`, but many rounds could.
    rounds.start.work = gpm_work_budget == GP_DEFAULT_WORK_BUDGET ? rounds.start.work : search.work;
    rounds.start.ended = short_of_k && !again;
    rounds.guess = rounds.start.bound;
    return again;
}

// Records the list's points as given, and guesses the next round's bound: the keys of one round seldom
// span more than twice the range of the round before.
void gpm_impl_move_past_list(inout gpm_impl_rounds rounds) {
    uint worst = gpm_impl_keys[0];
    uint ties = worst == rounds.given.least ? rounds.given.ties : 0u;
    GP_UNROLL(i, ties += uint(gpm_impl_keys[i] == worst))
    float reached = uintBitsToFloat(worst);
    float spread = reached - uintBitsToFloat(rounds.given.least);
    uint guess = floatBitsToUint(reached + 2.0 * spread);
    rounds.guess = guess > worst ? min(guess, rounds.start.bound) : rounds.start.bound;
    rounds.given = gpm_impl_given(worst, ties);
}

// Finds and ranks the next k points. k is the list's room, or less in the last round. The first round
// has no guess. The retry is a loop, since a second call would inline a second copy of the search.
void gpm_impl_next_round(inout gpm_impl_rounds rounds, uint k) {
    bool again;
    do {
        again = gpm_impl_search_within_guess(rounds, k);
    } while (gpm_impl_ROUNDS > 1 && again);

    if (gpm_impl_ROUNDS > 1 && !rounds.start.ended) {
        gpm_impl_move_past_list(rounds);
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
    if (first + int(i) < gpm_MAX_K) {                                                              \
        result.index[first + int(i)] = gpm_impl_RANKED_INDEX(i);                                   \
        result.distance2[first + int(i)] = uintBitsToFloat(gpm_impl_RANKED_KEY(i));                \
        result.count += uint(gpm_impl_RANKED_INDEX(i) != gpm_NONE);                                \
    }

// With one round, `first` is a constant, so the result's arrays are written at constant indices.
#define gpm_impl_EACH_ROUND(first, k)                                                              \
    for (int first = 0; first < (gpm_impl_ROUNDS > 1 ? k : 1); first += gpm_impl_ROOM)

gpm_nearest gpm_find_nearest(vec3 position, uint k, float max_radius, uint skip) {
    int wanted = int(min(k, uint(gpm_MAX_K)));
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(position, max_radius, skip);
    gpm_nearest result;
    result.count = 0u;
    // The opaque limit keeps the compiler from unrolling the rounds.
    gpm_impl_EACH_ROUND(first, int(gp_opaque(uint(gpm_MAX_K)))) {
        gpm_impl_next_round(rounds, uint(clamp(wanted - first, 0, gpm_impl_ROOM)));
        GP_UNROLL(i, gpm_impl_REPORT(i))
    }
    result.complete = gpm_impl_is_sound() && rounds.complete && k <= uint(gpm_MAX_K);
    return result;
}
