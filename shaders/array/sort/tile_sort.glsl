// The main() of a kernel that sorts tiles by their whole keys, in shared memory. A group takes a *batch*
// of buckets or segments. A batch is one tile or, if that would be too long, two *parts*.
//
// The kernel runs twice. First it tries bins, which are fast for most keys, and lists the parts that they
// do not suit. Then, with BY_DIGITS, a few groups sort those parts by digits, in a time that does not
// depend on how the keys are spread. One kernel for both would need more registers than either.
//
// If the kernel defines SEGMENTED as 1, each segment is sorted on its own: see tile_segments.glsl.
#include "array/sort/tile_bins.glsl"
#include "array/sort/tile_digits.glsl"

@option BY_DIGITS
@inout retries            // for each part that is left to the second run: twice its batch, plus its part
@param zeroed retry_count

// The kernel defines these. The first gives the batch's begin, the end of its first part, and its end, in
// any units. The second calls start_tile for such a part, or returns false if there is nothing to sort.
uvec3 find_parts(uint batch);
bool open_part(uint begin, uint end);

// Keys that defeat the bins tend to do so everywhere. So once a good share of the batches have failed, the
// rest do not try.
shared bool bins_keep_failing;

rank_range load_tile() {
    load_keys();
    clear_extremes();
    if (BY_DIGITS == 0) {
        clear_bins();
        if (GP_THREAD == 0u) {
            bins_keep_failing = gp_poll(gp_zeroed(retry_count)) > 64u + gp_group() / 4u;
        }
    }
    GP_BARRIER();
    key_t least = key_t(GP_NONE), most = key_t(0u);
    EACH_ROW(rank_of(row) = item_rank(tile.keys[row]);
             least = least_of(least, rank_of(row));
             most = most_of(most, rank_of(row)))
    return group_range(least, most);
}

// Exact words can often give the keys back, which is faster than moving them.
void order_keys(rank_range range) {
#if KEY_WORDS == 1 && !BY_DIGITS
    if (BARE_KEYS != 0 || (words_are_exact(range) && ranks_name_keys(range.least, range.width))) {
        uint first_key = key_of_rank(range.least);
        uint step = key_of_rank(range.least + 1u) - first_key; // 1 or -1, all through such a range
        EACH_ROW(uint word = sorted_word(real_source_of(row));
                 tile.keys[row] = first_key + step * (word >> OFFSET_BIT);
                 tile.ordered[row] = word & SOURCE_MASK)
        return;
    }
#endif
    load_keys(); // again, so that they need no registers meanwhile
    EACH_ROW(tile.ordered[row] = sorted_word(real_source_of(row)) & SOURCE_MASK)
    GP_BARRIER();
    stage_keys();
    GP_BARRIER();
    fetch_keys();
}

// Returns false, having written nothing, if the bins fail. Every item has passed through `stage` before
// any is written, so the output may be the input. Rows past a short tile's end write its last item again.
bool sort_part() {
    rank_range range = load_tile();
#if BY_DIGITS
    order_by_digits(range);
#else
    if (bins_keep_failing || !order_by_bins(range)) {
        return false;
    }
#endif
    forget_sources();
    if (BY_DIGITS != 0 || !LOADS_VALUES_EARLY) {
        load_values();
    }
    order_keys(range);
    move_values();
    forget_sources();
    EACH_ROW(write_item(real_item_of(row), tile.keys[row], tile.values[row]))
    return true;
}

void main() {
#if BY_DIGITS
    for (uint i = gp_group(); i < gp_zeroed(retry_count); i += gp_group_count()) {
        uint retry = retries(i);
        uvec3 ends = find_parts(retry / 2u);
        ends.xy = retry % 2u == 0u ? ends.xy : ends.yz;
        open_part(ends.x, ends.y);
        sort_part();
        GP_BARRIER();
    }
#else
    uvec3 ends = find_parts(gp_group());
    for (uint part = 0u;; part++) {
        if (open_part(ends.x, ends.y) && !sort_part() && GP_THREAD == 0u) {
            retries(atomicAdd(gp_zeroed(retry_count), 1u)) = 2u * gp_group() + part;
        }
        if (ends.y == ends.z) {
            return;
        }
        ends.xy = ends.yz;
        GP_BARRIER();
    }
#endif
}
