// Shares each heavy query among many invocations: see src/geometry/heavy.h.
//
// The kernel defines `answer`, and its main calls answer_queries. It says how the parts' results combine
// with the macros of lib/value.glsl, and the combination must be commutative.
#include "geometry/batch.glsl"
#include "geometry/heavy.h"
#include "lib/device/last_group.glsl"
#include "lib/value.glsl"

@inout received heavy            // a record for each round: see heavy.h
@option SHARED                   // 0 in the first run, where an invocation has a whole query
@param uint list_room, part_room // the queries and the parts that a round has room for; 0 if none is shared
@param uint most_parts           // of one query; a power of two
@param uint most_shared_first    // with more queries than this, the first round only allows them more work
@param uint expected_work        // what even a light query may need, beyond the usual
@param uint only_round           // or HEAVY_ROUNDS, to revisit the queries that each round finished
@param zeroed heavy_state

#define round_word(round, word) heavy((round) * HEAVY_RECORD_WORDS(list_room, part_room) + (word))

// Does this invocation's part of a query, with at most that much work. With SHARED the whole group calls it.
void answer(uint query, uint work);

void add_to_round(uint round, uint query) {
    round_word(round, atomicAdd(gp_zeroed(heavy_state + round), 1u)) = query;
}

#if !SHARED

const uint own_part = 0u, part_count = 1u;
const bool is_idle = false;
#define is_capped (list_room != 0u && work_budget == GP_NONE)

// The query's place in the batch. A kernel may give a query several invocations of its own accord.
#ifndef QUERY_PLACE
#define QUERY_PLACE gp_item()
#endif

// A query is heavy if it would outlast the rest of its batch, so a larger batch allows more work.
uint light_work() {
    return is_capped ? clamp(gp_count() / 512u, 256u, 2048u) + expected_work : work_budget;
}

void answer_queries() {
    if (gp_item() < gp_count()) {
        answer(query_at(gp_item()), light_work());
    }
}

// The query's number is read again, so that it holds no register during the search.
void hand_on() {
    add_to_round(0u, query_at(gp_opaque(QUERY_PLACE)));
}

#define join_parts(value) true

#else

const uint HANDED_ON = 0x80000000u; // marks a query in a round's list that the next round starts again

uint own_round;
uint own_place; // among all the round's parts
uint own_part, part_count;
uint own_query;
bool is_idle;   // this invocation has no query, and must write nothing
bool is_capped; // the work is limited so as to find heavy queries, and not by the host

shared uint listed;
shared gp_value exchanged[THREADS];

// Parts run less coherently than whole queries do, so sharing pays only if the queries are too few to fill
// the GPU, or have proved very long.
uint parts_for(uint query_count, bool is_last) {
    uint most = query_count <= HEAVY_MOST_SPREAD ? most_parts : min(most_parts, THREADS);
    bool shares = is_last || query_count <= most_shared_first;
    return shares ? min(1u << gp_highest_bit(part_room / query_count), most) : 1u;
}

// A part may do only so much, unless no later round could divide it further.
void run_round(uint query_count) {
    bool is_last = own_round + 1u == HEAVY_ROUNDS;
    part_count = parts_for(query_count, is_last);
    is_capped = !is_last && part_count < most_parts;
    uint cap = clamp(query_count / 16u, 1024u, 16384u) + expected_work;
    uint work = is_capped ? min(cap, work_budget) : work_budget;
    uint end = query_count * part_count;
    for (uint first = gp_group() * THREADS; first < end; first += gp_group_count() * THREADS) {
        own_place = first + GP_THREAD;
        own_part = own_place % part_count;
        uint entry = round_word(own_round, min(own_place / part_count, query_count - 1u));
        own_query = entry & ~HANDED_ON;
        is_idle = own_place >= end || (only_round == HEAVY_ROUNDS && entry >= HANDED_ON);
        answer(own_query, is_idle ? 0u : work);
    }
}

void answer_queries() {
    for (own_round = only_round % HEAVY_ROUNDS; own_round < min(only_round + 1u, HEAVY_ROUNDS); own_round++) {
        GP_BARRIER();
        if (GP_THREAD == 0u) {
            listed = gp_zeroed(heavy_state + own_round);
        }
        GP_BARRIER();
        if (listed != 0u) {
            run_round(listed);
        }
    }
}

// The next round gets the whole query, once, and overwrites this round's result.
void hand_on() {
    if (!is_idle && atomicOr(round_word(own_round, own_place / part_count), HANDED_ON) < HANDED_ON) {
        add_to_round(own_round + 1u, own_query);
    }
}

// Combines the values of the query's parts in this group. `before` covers only those before this one.
gp_value join_in_group(gp_value value, out gp_value before) {
    before = GP_IDENTITY;
    for (uint step = 1u; step < min(part_count, THREADS); step *= 2u) {
        exchanged[GP_THREAD] = value;
        GP_BARRIER();
        gp_value other = exchanged[GP_THREAD ^ step];
        before = (GP_THREAD & step) != 0u ? GP_COMBINE(other, before) : before;
        value = GP_COMBINE(other, value);
        GP_BARRIER();
    }
    return value;
}

gp_value join_in_group(gp_value value) {
    gp_value before;
    return join_in_group(value, before);
}

// A word of the value that one of the query's groups has left.
#define group_word(group, w)                                                                       \
    round_word(own_round, list_room + part_room + 3u * ((own_place - own_part) / THREADS + (group)) + (w))

// Combines the values that the query's first groups have left.
gp_value join_groups(uint groups) {
    gp_value joined = GP_IDENTITY;
    for (uint group = GP_THREAD; group < groups; group += THREADS) {
        gp_value next;
        GP_EACH_WORD(w) {
            gp_word(next, w) = gp_receive(group_word(group, w));
        }
        joined = GP_COMBINE(joined, next);
    }
    return join_in_group(joined);
}

// Combines the values of all the query's parts. Returns true in one invocation, which gets the result.
bool join_parts(inout gp_value value) {
    value = join_in_group(value);
    if (part_count <= THREADS) {
        return own_part == 0u && !is_idle;
    }
    if (GP_THREAD == 0u) {
        GP_EACH_WORD(w) {
            gp_send(group_word(own_part / THREADS, w), gp_word(value, w));
        }
    }
    uint counter = heavy_state + HEAVY_ROUNDS + own_round * HEAVY_MOST_SPREAD + own_place / part_count;
    if (!gp_finishes_last_of(part_count / THREADS, counter)) {
        return false;
    }
    value = join_groups(part_count / THREADS);
    return GP_THREAD == 0u;
}

#endif

// The structure's query.glsl defines this. It raises the fault of a query that the host's budget stopped.
void end_query(bool complete);

void end_part(bool complete) {
    if (!is_capped) {
        end_query(complete || is_idle);
    } else if (!complete) {
        hand_on();
    }
}
