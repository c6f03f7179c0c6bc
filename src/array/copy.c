/* The public forms of the core's copy and fill. */
#include "array/steps.h"

enum {
    HUGE_RECORD = 1 << 16 /* bytes; the core's copy gives a whole record to one work group */
};

static void copy(gp_call *call, const gpuprim_copy_desc *desc) {
    size_t size = gp_check_record_size(call, desc->record_size);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, count.max, GP_WRITE);
    if (size < HUGE_RECORD) {
        gp_copy(call, records, out, count);
    } else {
        gp_gather_slots(
            call, &(gp_slots_args){"copy", records, out, .record_count = count, .end = count});
    }
}

GP_OPERATION(gpuprim_copy, gpuprim_copy_desc, copy)

static void fill(gp_call *call, const gpuprim_fill_desc *desc) {
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view out = gp_check_view(call, "out_values", desc->out_values, 4, count.max, GP_WRITE);
    gp_fill_rising(call, out, count, desc->value, desc->step);
}

GP_OPERATION(gpuprim_fill, gpuprim_fill_desc, fill)
