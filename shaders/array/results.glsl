// Writes one component of a reduction's result.
#include "array/operator.glsl"

@out out_total, out_indices // for each segment: the result, and the item that a min or max came from

void write_result(uint segment, uint component, gp_value result) {
    out_total_word(segment, component) = op_store(op_number(result));
    out_indices_word(segment, component) = op_is_nan(op_number(result)) ? GP_NONE : op_index(result);
}
