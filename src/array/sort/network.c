/* Two sorting networks: Batcher, "Sorting Networks and Their Applications" (1968), and Dowd, Perl,
 * Rudolph and Saks, "The Periodic Balanced Sorting Network" (1989). Both consist of sweeps, which
 * take one step for each bit of the index, from high to low. In a bitonic merge only the first step
 * is a mirror step; in a balanced period all are. shaders/array/sort/network.comp defines the
 * steps, and explains how one pass covers many of them. */
#include "array/sort/steps.h"

enum {
    KEYS_A_THREAD = 8,
    FEWEST_COLUMN_BITS = 4 /* so that a tile reads at least 64 bytes in a row */
};

typedef struct network {
    gp_key_order order;
    gp_view keys;
    gp_view values;
    gp_count count;
    uint32_t tile_bits;
    bool balanced;
} network;

/* The steps at the bits from just under `end_bit` down to `low_bit`. */
typedef struct steps {
    uint32_t low_bit;
    uint32_t end_bit;
    bool starts_merge;
    uint32_t sweeps;
    uint32_t idle_count; /* with no more keys than this, the steps have nothing to do */
} steps;

static void run_steps(gp_call *call, const network *net, steps s) {
    uint32_t width = s.end_bit - s.low_bit;
    uint32_t column_bits = s.low_bit == 0 ? 0 : net->tile_bits - width;
    uint32_t span = 1u << gp_max(s.end_bit, net->tile_bits);
    GP_RUN(call, array_sort_network, .name = net->balanced ? "sort.balanced" : "sort.bitonic",
           .threads = (1u << net->tile_bits) / KEYS_A_THREAD, .tile = 1u << net->tile_bits,
           .count = gp_exactly((uint32_t)gp_round_up(net->count.max, span)), .keys = net->keys,
           .values = net->values, .BALANCED = net->balanced, .LOG2_TILE = net->tile_bits,
           .item_count = net->count, .idle_count = s.idle_count, .low_bit = s.low_bit,
           .column_bits = column_bits, .top_bits = column_bits + width,
           .starts_merge = s.starts_merge, .sweeps = s.sweeps,
           .key_order = gp_key_order_part(net->order));
}

/* One sweep, from just below `end_bit` down to bit 0. `end_bit` must exceed the tile's bits. */
static void run_sweep(gp_call *call, const network *net, uint32_t end_bit, uint32_t idle_count) {
    uint32_t widest = net->tile_bits - FEWEST_COLUMN_BITS;
    steps s = {.low_bit = end_bit, .starts_merge = true, .sweeps = 1, .idle_count = idle_count};
    while (s.low_bit > 0) {
        s.end_bit = s.low_bit;
        s.low_bit = s.end_bit == net->tile_bits
                        ? 0
                        : s.end_bit - gp_min(s.end_bit - net->tile_bits, widest);
        run_steps(call, net, s);
        s.starts_merge = false;
    }
}

void gp_sort_network(gp_call *call, gp_key_order order, gp_view keys, gp_view values,
                     gp_count count, uint32_t periods) {
    const uint32_t threads = gp_device_of(call)->tuning.network_threads;
    uint32_t tile_bits = gp_ceil_log2(threads * KEYS_A_THREAD) - (values.buffer != 0);
    const network net = {order, keys, values, count, tile_bits, .balanced = periods != 0};
    uint32_t bits = gp_max(gp_ceil_log2(count.max), 1);
    periods = gp_min(periods, bits);
    if (!net.balanced) {
        uint32_t local = gp_min(bits, tile_bits);
        run_steps(call, &net, (steps){.end_bit = local, .starts_merge = true, .sweeps = local});
        for (uint32_t merge = local + 1; merge <= bits; merge++) {
            run_sweep(call, &net, merge, 1u << (merge - 1));
        }
    } else if (bits <= tile_bits) {
        run_steps(call, &net, (steps){.end_bit = bits, .sweeps = periods});
    } else {
        for (uint32_t period = 0; period < periods; period++) {
            run_sweep(call, &net, bits, 1u << period);
        }
    }
}
