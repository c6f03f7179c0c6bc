// Reports the subgroup width, or GP_NONE if subgroups are not as lib/team/team.glsl assumes: full, and
// made of consecutive invocations.

void main() {
#if GP_SUBGROUP_KHR
    uint size = gl_SubgroupSize;
#else
    uint size = gl_SubGroupSizeARB;
#endif
    atomicMax(gp_control[GP_CONTROL_PROBE], gp_count_lanes(size) == size ? size : GP_NONE);
}
