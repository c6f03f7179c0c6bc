// One pass of the radix sort, with a work group for each tile.
#include "array/sort/radix_chain.glsl"
#include "lib/device/tile_order.glsl"

shared bool all_one_digit;

chain own_chain() {
    return chain(0u, GP_NONE, 0u, gp_count());
}

#if !GP_TUNED
void publish_counts() {}

void publish_nothing() {}

void find_shifts() {
    digit_words targets = first_targets();
    EACH_OWN_DIGIT(k) {
        uint digit = own_digit(k);
        digit_shifts[digit] = targets[k] + keys_before_tile(tile.number, digit) - tile.digit_start[k];
    }
    GP_BARRIER();
}
#endif

void load_totals(uint totals) {
    EACH_DIGIT_WORD(k) {
        tile.digit_total[k] = gp_zeroed(totals + own_digit(k) % DIGITS);
    }
}

// Opens the tile, and sets digit_total, all_one_digit and `misordered`; a barrier must follow. The keys
// are loaded last, so that the barrier need not wait for them. Where a poll is a plain load, every
// invocation makes it, since that costs less than a branch around it.
void survey_input() {
    load_totals(histogram);
    uint failed = GP_POLLS_ARE_LOADS ? guess_failed : 0u;
    uvec2 words = load_plan();
    open_tile(tile.number * TILE, gp_count());
    keep_plan(words);
    EACH_DIGIT_WORD(k) {
        if (tile.digit_total[k] != 0u) {
            all_one_digit = tile.digit_total[k] == gp_count(); // all who write agree
        }
    }
    if (GP_THREAD == 0u) {
        misordered = (GP_POLLS_ARE_LOADS ? failed : gp_poll(guess_failed)) != 0u;
    }
}

void copy_tile() {
    take_values();
    EACH_ROW(write_item(real_item_of(row), tile.keys[row], tile.values[row]))
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    tile.number = gp_claim_tile(sort_state + pass_index);
    survey_input();
    GP_BARRIER();
    uint depth = planned_map().depth;
    if (depth == 0u && all_one_digit) {
        publish_nothing();
        copy_tile();
        return;
    }
#if PLANNED && GP_TUNED
    // The plan has the totals of the buckets' digits. A load in a branch would be waited for at once.
    load_totals(depth != 0u ? plan_words + PLAN_DIGIT_COUNTS(depth) + pass_index * DIGITS : histogram);
#endif
    scatter_keys();
}
