/* The public forms of the core's copy and fill. */
#include "array/steps.h"

gpuprim_status gpuprim_copy(gpuprim_context *gp, const gpuprim_copy_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_copy", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    size_t size = gp_check_record_size(call, desc->record_size);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, count.max, GP_WRITE);
    gp_copy(call, records, out, count);
    return gp_end(call);
}

gpuprim_status gpuprim_fill(gpuprim_context *gp, const gpuprim_fill_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_fill", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view out = gp_check_view(call, "out_values", desc->out_values, 4, count.max, GP_WRITE);
    gp_fill_rising(call, out, count, desc->value, desc->step);
    return gp_end(call);
}
