// Sorts a few thousand keys in one dispatch: a key's place is the number of keys that come before
// it. That is quadratic work, but it spreads over the whole GPU, where any faster method would need
// more dispatches or a single work group.
//
// A group finds the places of one chunk of TILE keys. Each run of TILE invocations compares them with
// a share of all the chunks.
#include "lib/key_order.glsl"
#include "lib/last_group.glsl"

const uint BATCH = uint(MOST_KEYS) / THREADS;

shared key_t ranks[MOST_KEYS];
shared uint places[TILE];

key_t own_key;
uint own_value;

// Padding ranks highest and comes last, so it is never counted.
void load_ranks(uint own) {
    key_t batch[BATCH];
    for (uint k = 0u; k < BATCH; k++) {
        batch[k] = read_key(min(k * THREADS + GP_THREAD, gp_count() - 1u));
    }
    own_key = read_key(min(own, gp_count() - 1u));
#if HAS_values
    own_value = values(min(own, gp_count() - 1u));
#else
    own_value = own;
#endif
    for (uint k = 0u; k < BATCH; k++) {
        uint i = k * THREADS + GP_THREAD;
        ranks[i] = i < gp_count() ? key_rank(batch[k]) : key_t(GP_NONE);
    }
    if (GP_THREAD < TILE) {
        places[GP_THREAD] = 0u;
    }
    GP_BARRIER();
}

// Ties come before the key in earlier chunks, and after it in later ones.
uint count_before(key_t rank, uint chunk) {
    uint before = 0u;
    if (chunk > gp_group()) {
        for (uint i = 0u; i < TILE; i++) {
            before += rank_less(ranks[chunk * TILE + i], rank) ? 1u : 0u;
        }
    } else if (chunk < gp_group()) {
        for (uint i = 0u; i < TILE; i++) {
            before += rank_less(rank, ranks[chunk * TILE + i]) ? 0u : 1u;
        }
    }
    return before;
}

uint count_own_chunk(key_t rank) {
    uint before = 0u;
    for (uint i = GP_THREAD / TILE; i < TILE; i += THREADS / TILE) {
        key_t other = ranks[gp_group() * TILE + i];
        before += uint(other == rank ? i < GP_THREAD % TILE : rank_less(other, rank));
    }
    return before;
}

void write_item(uint place, key_t key, uint value) {
#if HAS_out_keys && KEY_WORDS == 2
    out_keys_word(place, 0u) = key.x;
    out_keys_word(place, 1u) = key.y;
#elif HAS_out_keys
    out_keys(place) = key;
#endif
#if HAS_out_values
    out_values(place) = value;
#endif
}

// In place, the items wait in `sorted` until every group has read the input.
#if HAS_sorted
void park_item(uint place) {
    uvec2 key = uvec2(own_key);
    sorted(place) = key.x;
    if (KEY_WORDS == 2) {
        sorted(2u * uint(MOST_KEYS) + place) = key.y;
    }
    if (HAS_out_values != 0) {
        sorted(uint(MOST_KEYS) + place) = own_value;
    }
}

void write_parked_items() {
    uvec3 batch[BATCH];
    for (uint k = 0u; k < BATCH; k++) {
        uint i = k * THREADS + GP_THREAD;
        batch[k] = uvec3(sorted(i), KEY_WORDS == 2 ? sorted(2u * uint(MOST_KEYS) + i) : 0u,
                         HAS_out_values != 0 ? sorted(uint(MOST_KEYS) + i) : 0u);
    }
    for (uint k = 0u; k < BATCH; k++) {
        if (k * THREADS + GP_THREAD < gp_count()) {
            write_item(k * THREADS + GP_THREAD, key_t(batch[k]), batch[k].z);
        }
    }
}
#endif

void main() {
    if (gp_count() == 0u) {
        return;
    }
    uint own = gp_group() * TILE + GP_THREAD % TILE;
    load_ranks(own);
    key_t rank = key_rank(own_key);
    uint before = count_own_chunk(rank);
    for (uint chunk = GP_THREAD / TILE; chunk < gp_group_count(); chunk += THREADS / TILE) {
        before += count_before(rank, chunk);
    }
    atomicAdd(places[GP_THREAD % TILE], before);
    GP_BARRIER();
    if (GP_THREAD < TILE && own < gp_count()) {
#if HAS_sorted
        park_item(places[GP_THREAD]);
#else
        write_item(places[GP_THREAD], own_key, own_value);
#endif
    }
#if HAS_sorted
    if (gp_finishes_last(finished)) {
        write_parked_items();
    }
#endif
}
