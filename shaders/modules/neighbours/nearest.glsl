// The exact k nearest. The candidates start as k blanks at the search's bound, and each point that
// beats the worst of them replaces it.

struct gpm_nearest {
    uint count;
    bool complete;
    uint index[gpm_MAX_K];
    float distance2[gpm_MAX_K];
};

#ifndef gpm_impl_LIST_LIMIT
#define gpm_impl_LIST_LIMIT 32
#endif

#if gpm_MAX_K <= gpm_impl_LIST_LIMIT

// Few candidates: a list in descending order, with zeros after the first k. Every step is written
// out, because one computed index would move the list from registers to memory.

#define gpm_impl_FOUR(X, i) X(i) X(i + 1) X(i + 2) X(i + 3)
#define gpm_impl_EIGHT(X, i) gpm_impl_FOUR(X, i) gpm_impl_FOUR(X, i + 4)
#define gpm_impl_SIXTEEN(X, i) gpm_impl_EIGHT(X, i) gpm_impl_EIGHT(X, i + 8)
#if gpm_MAX_K <= 4
#define gpm_impl_ROOM 4
#define gpm_impl_EACH(X) gpm_impl_FOUR(X, 0)
#elif gpm_MAX_K <= 8
#define gpm_impl_ROOM 8
#define gpm_impl_EACH(X) gpm_impl_EIGHT(X, 0)
#elif gpm_MAX_K <= 12
#define gpm_impl_ROOM 12
#define gpm_impl_EACH(X) gpm_impl_EIGHT(X, 0) gpm_impl_FOUR(X, 8)
#elif gpm_MAX_K <= 16
#define gpm_impl_ROOM 16
#define gpm_impl_EACH(X) gpm_impl_SIXTEEN(X, 0)
#elif gpm_MAX_K <= 24
#define gpm_impl_ROOM 24
#define gpm_impl_EACH(X) gpm_impl_SIXTEEN(X, 0) gpm_impl_EIGHT(X, 16)
#else
#define gpm_impl_ROOM 32
#define gpm_impl_EACH(X) gpm_impl_SIXTEEN(X, 0) gpm_impl_SIXTEEN(X, 16)
#endif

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

// Gives the key of the new worst.
uint gpm_impl_replace_worst(uint k, uint key, uint index) {
    uint moved;
    gpm_impl_EACH(gpm_impl_INSERT)
    return gpm_impl_keys[0];
}

#define gpm_impl_PUSH_BACK(i)                                                                      \
    gpm_impl_keys[gpm_impl_ROOM - (i)] = gpm_impl_keys[gpm_impl_ROOM - 1 - (i)];                   \
    gpm_impl_indices[gpm_impl_ROOM - (i)] = gpm_impl_indices[gpm_impl_ROOM - 1 - (i)];

// Blanks push the nearest to the list's end, from where each rank has a fixed place.
void gpm_impl_rank(uint k) {
    for (uint size = k; size < uint(gpm_impl_ROOM); size++) {
        gpm_impl_EACH(gpm_impl_PUSH_BACK)
        gpm_impl_indices[0] = gpm_NONE;
    }
}

#define gpm_impl_RANKED_KEY(i) gpm_impl_keys[gpm_impl_ROOM - 1 - (i)]
#define gpm_impl_RANKED_INDEX(i) gpm_impl_indices[gpm_impl_ROOM - 1 - (i)]
#define gpm_impl_EACH_RANK(X) gpm_impl_EACH(X)

#else

// Many candidates: a heap with four children a node, whose keys load side by side. A kernel of the
// library moves it to shared memory by defining these two macros.

#ifndef gpm_impl_KEY
uint gpm_impl_keys[gpm_MAX_K];
uint gpm_impl_indices[gpm_MAX_K];
#define gpm_impl_KEY(i) gpm_impl_keys[i]
#define gpm_impl_INDEX(i) gpm_impl_indices[i]
#endif

void gpm_impl_clear(uint k, uint bound) {
    for (uint i = 0u; i < uint(gpm_MAX_K) + gpm_impl_data[4].w; i++) {
        gpm_impl_KEY(i) = bound;
        gpm_impl_INDEX(i) = gpm_NONE;
    }
}

// Gives the key of the new worst.
uint gpm_impl_replace_worst(uint k, uint key, uint index) {
    uint at = 0u;
    uint worst = key;
    for (uint first = 1u; first < k; first = 4u * at + 1u) {
        uvec4 child = min(first + uvec4(0u, 1u, 2u, 3u), k - 1u);
        uvec4 keys = uvec4(gpm_impl_KEY(child.x), gpm_impl_KEY(child.y), gpm_impl_KEY(child.z),
                           gpm_impl_KEY(child.w));
        uint largest = max(max(keys.x, keys.y), max(keys.z, keys.w));
        if (largest <= key) {
            break;
        }
        uint next = keys.x == largest   ? child.x
                    : keys.y == largest ? child.y
                    : keys.z == largest ? child.z
                                        : child.w;
        gpm_impl_KEY(at) = largest;
        gpm_impl_INDEX(at) = gpm_impl_INDEX(next);
        worst = max(worst, largest);
        at = next;
    }
    gpm_impl_KEY(at) = key;
    gpm_impl_INDEX(at) = index;
    return worst;
}

// Heapsort.
void gpm_impl_rank(uint k) {
    for (uint size = k; size > 1u; size--) {
        uint key = gpm_impl_KEY(0u);
        uint index = gpm_impl_INDEX(0u);
        gpm_impl_replace_worst(size - 1u, gpm_impl_KEY(size - 1u), gpm_impl_INDEX(size - 1u));
        gpm_impl_KEY(size - 1u) = key;
        gpm_impl_INDEX(size - 1u) = index;
    }
}

#define gpm_impl_RANKED_KEY(i) gpm_impl_KEY(uint(i))
#define gpm_impl_RANKED_INDEX(i) gpm_impl_INDEX(uint(i))

// The bound is one that the compiler cannot see, or it would unroll hundreds of trips.
#define gpm_impl_EACH_RANK(X)                                                                      \
    for (int rank = 0; rank < gpm_MAX_K + int(gpm_impl_data[4].w); rank++) {                       \
        X(rank)                                                                                    \
    }

#endif

void gpm_impl_offer(inout gpm_impl_search search, gpm_impl_cursor cursor, uvec4 record, uint k, uint skip) {
    vec3 point = uintBitsToFloat(record.xyz);
    uint key = gpm_impl_key(point - search.position);
    if (key < search.bound && record.w != skip && gpm_impl_belongs(cursor, point)) {
        search.bound = gpm_impl_replace_worst(k, key, record.w);
    }
}

// Tests the current range. Nothing can beat k points at the query itself, which ends the search.
void gpm_impl_test_range(inout gpm_impl_search search, gpm_impl_cursor cursor, uint k, uint skip) {
    for (uint slot = search.slot; slot < search.end && search.bound != 0u; slot++) {
        gpm_impl_offer(search, cursor, gpm_impl_record(slot), k, skip);
    }
    search.ended = search.bound == 0u;
}

// Leaves the answer in the ranked candidates, and gives whether it is complete.
bool gpm_impl_find_nearest(vec3 position, uint k, float max_radius, uint skip) {
    gpm_impl_search search = gpm_impl_begin(position, k == 0u ? -1.0 : max_radius);
    gpm_impl_cursor cursor = gpm_impl_start(position);
    gpm_impl_clear(k, search.bound);
    while (gpm_impl_next_range(search, cursor, gpm_impl_NEAR_FIRST)) {
        gpm_impl_test_range(search, cursor, k, skip);
    }
    gpm_impl_rank(k);
    return search.ended;
}

#define gpm_impl_RANKED_BITS(i)                                                                    \
    (gpm_impl_RANKED_INDEX(i) == gpm_NONE ? gpm_impl_INFINITY_BITS : gpm_impl_RANKED_KEY(i))

#define gpm_impl_REPORT(i)                                                                         \
    if (i < gpm_MAX_K) {                                                                           \
        result.index[min(i, gpm_MAX_K - 1)] = gpm_impl_RANKED_INDEX(i);                            \
        result.distance2[min(i, gpm_MAX_K - 1)] = uintBitsToFloat(gpm_impl_RANKED_BITS(i));        \
        result.count += uint(gpm_impl_RANKED_INDEX(i) != gpm_NONE);                                \
    }

gpm_nearest gpm_find_nearest(vec3 position, uint k, float max_radius, uint skip) {
    bool ended = gpm_impl_find_nearest(position, min(k, uint(gpm_MAX_K)), max_radius, skip);
    gpm_nearest result;
    result.count = 0u;
    gpm_impl_EACH_RANK(gpm_impl_REPORT)
    result.complete = gpm_impl_loops_intact() && ended && k <= uint(gpm_MAX_K);
    return result;
}
