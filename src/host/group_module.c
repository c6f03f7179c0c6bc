#include "host/group_module.h"

#include "core/context.h"

void gp_check_group_size(gp_call *call, const char *owner, const gpuprim_glsl_desc *desc) {
    const uint32_t most = gp_capabilities_of(call->gp->driver)->invocations;
    const bool is_group = desc->module == GPUPRIM_MODULE_GROUP;
    if (!is_group && desc->group_size != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%sgroup_size is set, but only the group module has one",
                owner);
    } else if (is_group && desc->group_size == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "%sgroup_size is 0; give the product of the shader's local sizes", owner);
    } else if (desc->group_size > most) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "%sgroup_size is %u, but this device allows %u", owner,
                desc->group_size, most);
    }
}

/* The scan's shuffles need every subgroup to be a full run of consecutive invocations. The
 * library's kernels verify that and can raise a fault, but a module cannot, and its work group may
 * have any shape. So it shuffles only where the driver is known to form such subgroups. */
static bool may_shuffle(const gp_call *call, const gpuprim_glsl_desc *desc) {
    const gp_target *target = &call->gp->cache.target;
    return desc->module == GPUPRIM_MODULE_GROUP && target->quirks.fills_subgroups_in_order &&
           desc->group_size % target->lanes == 0;
}

/* After another module's code it is too late for an extension, and shared memory serves instead. */
void gp_enable_group_module(const gp_call *call, gp_source *source, const gpuprim_glsl_desc *desc) {
    if (may_shuffle(call, desc)) {
        gp_source_print(source, "#ifndef GPUPRIM_HAS_MODULE\n#define GPUPRIM_HAS_SUBGROUPS\n");
        gp_write_subgroup_extensions(source, &call->gp->cache.target);
        gp_source_print(source, "#endif\n");
    }
}

void gp_write_group_settings(const gp_call *call, gp_source *source,
                             const gpuprim_glsl_desc *desc) {
    const char *prefix = desc->prefix;
    gp_source_print(source, "#define %s_impl_THREADS %uu\n#define %s_impl_LANES %u\n", prefix,
                    desc->group_size, prefix, call->gp->cache.target.lanes);
    gp_source_print(source, "#define %s_impl_MAY_SHUFFLE %d\n", prefix, may_shuffle(call, desc));
}

void gp_check_group_modules(gp_call *call, const gpuprim_kernel_desc *desc, const char *name,
                            uint32_t threads) {
    for (uint32_t i = 0; i < desc->module_count; i++) {
        const gpuprim_glsl_desc *module = &desc->modules[i];
        if (module->module == GPUPRIM_MODULE_GROUP && module->group_size != threads) {
            gp_fail(call, GPUPRIM_ERROR_COMPILE,
                    "modules[%u].group_size is %u, but the local size of %s makes %u invocations",
                    i, module->group_size, name, threads);
        }
    }
}
