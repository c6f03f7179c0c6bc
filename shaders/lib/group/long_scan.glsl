// One work group scans any number of totals, which the kernel reads and writes itself.
#include "lib/group/long_scan.h"
#include "lib/group/scan.glsl"

// All that comes before a total. With GP_SCAN_IN_TURN it stays in parts, the innermost first, since
// combining them beforehand would round differently.
#ifdef GP_SCAN_IN_TURN
const uint GP_PREFIX_PARTS = GP_PARTS_IN_TURN;
#else
const uint GP_PREFIX_PARTS = 1u;
#endif

struct gp_prefix {
    gp_value parts[GP_PREFIX_PARTS];
};

gp_value gp_after(gp_prefix prefix, gp_value value) {
    for (uint part = 0u; part < GP_PREFIX_PARTS; part++) {
        value = GP_COMBINE(prefix.parts[part], value);
    }
    return value;
}

#ifdef GP_LONG_SCAN

// A kernel that defines GP_LONG_SCAN defines these too.
gp_value read_total(uint index);
void write_prefix(uint index, gp_prefix prefix);

void gp_long_scan(uint count) {
    const uint BATCH = 8u;
    gp_value carry = GP_IDENTITY;
    for (uint start = 0u; start < count; start += BATCH * THREADS) {
        uint first = start + BATCH * GP_THREAD;
        gp_value before[BATCH];
        gp_value sum = GP_IDENTITY;
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            gp_value own = first + k < count ? read_total(first + k) : GP_IDENTITY;
            before[k] = sum;
            sum = GP_COMBINE(sum, own);
        }
        gp_value total;
        gp_prefix prefix;
#ifdef GP_SCAN_IN_TURN
        gp_group_offsets(sum, prefix.parts[1], prefix.parts[2], total);
        prefix.parts[3] = carry;
#else
        gp_value outer = gp_group_scan(sum, total);
        outer = GP_COMBINE(carry, outer);
#endif
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
#ifdef GP_SCAN_IN_TURN
            prefix.parts[0] = before[k];
#else
            prefix.parts[0] = GP_COMBINE(outer, before[k]);
#endif
            if (first + k < count) {
                write_prefix(first + k, prefix);
            }
        }
        carry = GP_COMBINE(carry, total);
    }
}

#endif
