// A tile of a sort: the items that one work group holds in registers, and reorders through shared
// memory. A team holds a run of the tile, a row of GP_LANES neighbouring items at a time. An item's
// *source* is where it is in the tile at first, and its *place* where it is once ordered. A short tile is
// padded with copies of its last item.
#include "array/sort/items.glsl"
#include "array/sort/own_digits.glsl"
#include "lib/group/scan.glsl"
#include "lib/rows.glsl"

@option ROW_COUNT // items for each invocation
@option BARE_KEYS // set if there are no values, and keys are single words that tie only if identical

const uint ROOM = ROWS * THREADS;

// tile_digit.glsl counts in `stage`. Two teams share a word, 16 bits each.
const uint TEAM_PAIRS = (GP_TEAMS + 1u) / 2u;
const uint COUNTERS = TEAM_PAIRS * DIGITS;

// Holds counters at first, and later one word of each item. Both uses need a few spare words.
shared uint stage[(ROOM > COUNTERS ? ROOM + 16u : COUNTERS + 64u)];

// All that an invocation knows of its tile. A kernel pays only for the members that it uses.
struct sort_tile {
    uint number;       // among the tiles of a radix pass
    uint first, size;  // its first item, and how many real ones it has: at least one
    uint own_source;   // of the invocation's first row
    key_t keys[ROWS];  // by source
    uint values[ROWS]; // by source
    uint digits[ROWS]; // by source: what the tile is being ordered by
    uint places[ROWS]; // by source
    uint ordered[ROWS]; // by place: the word that was staged for the item, often its source
    // In a radix pass, for each digit that the invocation owns, these count the keys with that digit:
    digit_words digit_count;  // in this tile
    digit_words digit_total;  // in the whole input, or the segment
    digit_words digit_start;  // the place of the first of them
    digit_words digit_target; // where the first of them goes in the output
} tile;

// Where this invocation's item of a row is in the tile, before the ordering.
uint source_of(uint row) {
    return tile.own_source + row * uint(GP_LANES);
}

void start_tile(uint first, uint size) {
    tile.first = first;
    tile.size = size;
    tile.own_source = gp_team() * ROWS * uint(GP_LANES) + gp_lane() + (size & GP_OPAQUE_ZERO);
}

// Changes nothing, but keeps the compiler from holding every row's source and address in registers from
// one phase to the next, or through a loop. They would spill.
void forget_sources() {
    tile.own_source += GP_OPAQUE_ZERO;
}

// The same, but clamped to the real items, so that an access needs no branch.
uint real_source_of(uint row) {
    return min(source_of(row), tile.size - 1u);
}

// The same as an index into the sort's arrays.
uint real_item_of(uint row) {
    return min(tile.first + tile.own_source + row * uint(GP_LANES), tile.first + tile.size - 1u);
}

// key_rank, but a mask that is known to be whole costs no instruction.
#define item_rank(key) (BARE_KEYS != 0 ? (key) ^ key_flip : key_rank(key))

bool team_has_items() {
    return gp_team() * ROWS * uint(GP_LANES) < tile.size;
}

// For work that a team with nothing but padding can leave out.
#define EACH_OWN_ROW(s) if (team_has_items()) { EACH_ROW(s) }

// 1, for shared atomics. Given an addend that it knows all lanes share, NVIDIA's compiler wraps each atomic
// in a test for one address, which costs more than the atomic.
uint varying_one() {
    return 1u | (gp_lane() & gp_opaque(0u));
}

// Pairs are loaded whole by load_keys.
void load_keys() {
#if READS_PAIRS
    EACH_ROW(uvec2 pair = keys_pair(real_item_of(row)); tile.keys[row] = pair.x; tile.values[row] = pair.y)
#else
    EACH_ROW(tile.keys[row] = read_key(real_item_of(row)))
#endif
}

void load_values() {
#if HAS_values
    EACH_ROW(tile.values[row] = values(real_item_of(row)))
#endif
}

// Items change places a word at a time. STAGE stores a word of each by its source. After a barrier,
// `fetched` reads the one whose source is in the low half of `ordered`.
#define STAGE(word) EACH_ROW(stage[source_of(row)] = (word))
#define ordered_source(row) (tile.ordered[row] & 0xFFFFu)
#define fetched(row) stage[ordered_source(row)]

// Leaves the keys' last word in `stage`. A barrier must follow before fetch_keys.
void stage_keys() {
#if HAS_out_keys && KEY_WORDS == 2
    STAGE(tile.keys[row].x)
    GP_BARRIER();
    EACH_ROW(tile.keys[row].x = fetched(row))
    GP_BARRIER();
    STAGE(tile.keys[row].y)
#elif HAS_out_keys
    STAGE(tile.keys[row])
#endif
}

// From here on, tile.keys is by place.
void fetch_keys() {
#if KEY_WORDS == 2
    EACH_ROW(tile.keys[row].y = fetched(row))
#else
    EACH_ROW(tile.keys[row] = fetched(row))
#endif
}

// From here on, tile.values is by place.
void move_values() {
#if VALUES_ARE_INDICES
    EACH_ROW(tile.values[row] = tile.first + ordered_source(row))
#else
    GP_BARRIER();
    STAGE(tile.values[row])
    GP_BARRIER();
    EACH_ROW(tile.values[row] = fetched(row))
#endif
}
