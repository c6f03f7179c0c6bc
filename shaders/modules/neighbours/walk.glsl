// Walks over the points of a sphere. Its radius is given, or is fixed by the first k points met.

struct gpm_neighbour {
    uint index;
    uint slot;
    vec3 delta;
    float distance2;
};

struct gpm_walk {
    uint count;
    float radius2;
    uint impl_k; // 0 if the radius is given
    uint impl_skip;
    uvec4 impl_record; // of the current slot, loaded a step ahead
    gpm_impl_search impl_search;
    gpm_impl_cursor impl_cursor;
};

gpm_walk gpm_impl_walk(gpm_impl_search search, uint k) {
    return gpm_walk(0u, 0.0, k, gpm_NONE, uvec4(0u), search, gpm_impl_start(search.position));
}

gpm_walk gpm_walk_radius(vec3 position, float radius) {
    return gpm_impl_walk(gpm_impl_begin(position, radius), 0u);
}

// Moves to the next range. If the current one has slots left, the body ran `break`, so the walk ends.
bool gpm_impl_walk_on(inout gpm_walk walk) {
    int order = walk.count < walk.impl_k ? gpm_impl_NEAREST_FIRST : gpm_impl_ANY_ORDER;
    bool more = walk.impl_search.slot >= walk.impl_search.end &&
                gpm_impl_next_range(walk.impl_search, walk.impl_cursor, order);
    walk.impl_record = gpm_impl_record(walk.impl_search.slot);
    return more;
}

bool gpm_impl_accept(inout gpm_walk walk, out gpm_neighbour neighbour) {
    uvec4 record = walk.impl_record;
    walk.impl_record = gpm_impl_record(walk.impl_search.slot + 1u);
    vec3 point = uintBitsToFloat(record.xyz);
    vec3 delta = gpm_impl_delta(walk.impl_search, point);
    uint key = gpm_impl_key(delta);
    neighbour = gpm_neighbour(record.w, walk.impl_search.slot, delta, uintBitsToFloat(key));
    bool accepted = key < walk.impl_search.bound && record.w != walk.impl_skip &&
                    gpm_impl_belongs(walk.impl_search, walk.impl_cursor, point);
    if (accepted) {
        uint farthest = max(floatBitsToUint(walk.radius2), key);
        walk.radius2 = uintBitsToFloat(farthest);
        walk.count++;
        if (walk.count == walk.impl_k) {
            walk.impl_search.bound = farthest + 1u;
        }
    }
    return accepted;
}

bool gpm_impl_in_range(gpm_walk walk) {
    return walk.impl_search.slot < walk.impl_search.end;
}

void gpm_impl_next_slot(inout gpm_walk walk) {
    walk.impl_search.slot++;
}

// With two loops instead of one iterator, the invocations of a subgroup change range together. This
// macro expands where the host's macros are defined, so every name in it has the prefix.
#define gpm_for_each(walk, name)                                                                   \
    while (gpm_impl_walk_on(walk))                                                                 \
        for (gpm_neighbour name; gpm_impl_in_range(walk); gpm_impl_next_slot(walk))                \
            if (!gpm_impl_accept(walk, name)) {                                                    \
            } else

bool gpm_walk_complete(gpm_walk walk) {
    return gpm_impl_is_sound() && walk.impl_search.ended;
}
