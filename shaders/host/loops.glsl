// Raises a fault if the driver cut a loop short in a host's kernel. Only llvmpipe does that, and it has
// enough storage bindings to spare one for this block.
#include "core/control.h"

layout(std430, binding = gpm_FAULT_BINDING) buffer gpm_control_block {
    uint gpm_control[GP_CONTROL_ZEROS + 1];
};

#define GP_OPAQUE_ZERO gpm_control[GP_CONTROL_ZEROS]
#include "lib/opaque.glsl"

void gpm_check_loops() {
    if (!gp_loops_are_whole()) {
        atomicOr(gpm_control[GP_CONTROL_FAULTS], gpm_LOOP_CUT);
    }
}
