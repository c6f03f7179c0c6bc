// A record is PARTS words or, with QUADS, PARTS quads. A tile's parts are spread over the invocations
// in order, so that writes coalesce and a record's reads do too.

const uint BATCH = 4u;

uvec4 read_part(uint record, uint part) {
#if QUADS
    return records_quad(record * uint(PARTS) + part);
#else
    return uvec4(records_word(record, part));
#endif
}

void write_part(uint record, uint part, uvec4 words) {
#if QUADS
    out_records_set_quad(record * uint(PARTS) + part, words);
#else
    out_records_word(record, part) = words.x;
#endif
}

void main() {
    uint first = gp_group() * TILE;
    uint parts = min(gp_count() - first, TILE) * uint(PARTS);
    uint record_count = gp_count_at(record_max, record_latch);
    bool out_of_range = false;
    for (uint start = GP_THREAD; start < parts; start += BATCH * THREADS) {
        uint sources[BATCH];
        uvec4 words[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            sources[k] = indices(first + min(start + k * THREADS, parts - 1u) / uint(PARTS));
        }
        for (uint k = 0u; k < BATCH; k++) {
            bool exists = sources[k] < record_count;
            words[k] = exists ? read_part(sources[k], (start + k * THREADS) % uint(PARTS)) : uvec4(0u);
            out_of_range = out_of_range || (!exists && sources[k] != GP_NONE);
        }
        for (uint k = 0u; k < BATCH; k++) {
            uint i = start + k * THREADS;
            if (i < parts) {
                write_part(first + i / uint(PARTS), i % uint(PARTS), words[k]);
            }
        }
    }
    if (out_of_range) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
}
