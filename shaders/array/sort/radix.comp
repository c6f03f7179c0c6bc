// One pass of the radix sort, with a work group for each tile.
#include "array/sort/radix_chain.glsl"
#include "lib/device/tile_order.glsl"

shared bool all_one_digit;

// Sets digit_total, all_one_digit and `misordered`; a barrier must follow. Where a poll is a plain load,
// every invocation makes it, since that costs less than a branch around it.
void survey_input() {
    digit_total = gp_zeroed(histogram + GP_THREAD % DIGITS);
    uint failed = GP_POLLS_ARE_LOADS ? guess_failed : 0u;
    if (GP_THREAD == digit_of(read_key(0u))) {
        all_one_digit = digit_total == gp_count();
        misordered = (GP_POLLS_ARE_LOADS ? failed : gp_poll(guess_failed)) != 0u;
    }
}

void copy_tile() {
    load_values();
    EACH_ROW(write_key(first_key + real_source_of(row), tile_keys[row]);
             write_value(first_key + real_source_of(row), tile_values[row]))
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    uint tile = gp_claim_tile(sort_state + pass_index);
    open_tile(tile * TILE, gp_count());
    survey_input();
    GP_BARRIER();
    if (all_one_digit) {
        publish_nothing(tile);
        copy_tile();
        return;
    }
    scatter_keys(tile);
}
