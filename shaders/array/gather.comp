// A gather or, with SCATTERS, a scatter: `indices` names the records to read, or the slots to write.
//
// A record is PARTS words or, with QUADS, PARTS quads. A tile's parts are spread over the invocations
// in order, so that writes coalesce and a record's reads do too. A huge record is a tile by itself, and
// SHARERS work groups take turns at its parts.

@in indices // if absent, item i names record i
@in wide records
@out wide out_records
@option SCATTERS, QUADS, PARTS, SHARERS
@param count first_item, end_item // the items that move
@param count index_end            // an index must be below it, or be GP_NONE
@param uint missing               // what a gather writes to each word where the index names no record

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
    const uint TURN = BATCH * THREADS;
    uint first = first_item() + gp_group() / uint(SHARERS) * TILE;
    uint parts = min(max(end_item(), first) - first, TILE) * uint(PARTS);
    uint own_start = gp_group() % uint(SHARERS) * TURN + GP_THREAD;
    uint end = index_end();
    bool out_of_range = false;
    for (uint start = own_start; start < parts; start += uint(SHARERS) * TURN) {
        uint named[BATCH];
        uvec4 words[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint item = first + min(start + k * THREADS, parts - 1u) / uint(PARTS);
            named[k] = HAS_indices != 0 ? indices(item) : item;
        }
        for (uint k = 0u; k < BATCH; k++) {
            uint i = start + k * THREADS;
            bool exists = named[k] < end;
#if SCATTERS
            words[k] = read_part(first + min(i, parts - 1u) / uint(PARTS), i % uint(PARTS));
#else
            words[k] = exists ? read_part(named[k], i % uint(PARTS)) : uvec4(missing);
#endif
            out_of_range = out_of_range || (!exists && named[k] != GP_NONE);
        }
        for (uint k = 0u; k < BATCH; k++) {
            uint i = start + k * THREADS;
            if (i < parts && (SCATTERS == 0 || named[k] < end)) {
                write_part(SCATTERS != 0 ? named[k] : first + i / uint(PARTS), i % uint(PARTS), words[k]);
            }
        }
    }
    if (out_of_range) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
}
