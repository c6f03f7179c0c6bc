/* The operators of reduce and scan. */
#include "array/steps.h"

void gp_check_scalar_type(gp_call *call, gpuprim_type type) {
    if (type == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "type is 0, and has no default");
    } else if (type != GPUPRIM_U32 && type != GPUPRIM_I32 && type != GPUPRIM_F32) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "type is %d; it must be GPUPRIM_U32, GPUPRIM_I32 or GPUPRIM_F32", (int)type);
    }
}

gp_operator gp_check_operator(gp_call *call, gpuprim_type type, gpuprim_op op) {
    gp_check_scalar_type(call, type);
    if (op != GPUPRIM_SUM && op != GPUPRIM_MIN && op != GPUPRIM_MAX) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "op is %d, which is no gpuprim_op", (int)op);
    }
    /* Signed and unsigned sums are the same bits, so they share their kernels. */
    return (gp_operator){.type = type == GPUPRIM_I32 && op == GPUPRIM_SUM ? GPUPRIM_U32 : type,
                         .op = op};
}

gp_array_operator_part gp_operator_part(gp_operator op, bool indexed, bool segmented) {
    return (gp_array_operator_part){.TYPE = op.type,
                                    .OP = op.op,
                                    .SATURATE = op.saturate,
                                    .INDEXED = indexed,
                                    .SEGMENTED = segmented};
}
