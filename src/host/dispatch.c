/* The public dispatcher: checks a host's passes and lists them. */
#include "core/context.h"
#include "geometry/structure.h"
#include "host/kernel.h"
#include "host/module.h"
#include "shaders/host/args.h"

#include <stdio.h>

/* A std140 block's size is rounded up to this; the host's struct need not be. */
enum {
    BLOCK_PADDING = 16
};

/* How many items lie between the view's offset and the end of its buffer. */
static uint32_t items_to_end(gp_call *call, const char *field, gpuprim_view view, size_t size) {
    uint64_t buffer_size = gp_check_buffer(call, field, view.buffer);
    if (view.offset > buffer_size || size > buffer_size - view.offset) {
        return 1; /* which the range check then refuses */
    }
    uint64_t items = (buffer_size - view.offset - size) / (view.stride ? view.stride : size) + 1;
    return gp_saturate(items);
}

static gp_view check_binding(gp_call *call, uint32_t pass_index, const gpuprim_pass *pass,
                             uint32_t index) {
    const gpuprim_binding *binding = &pass->bindings[index];
    if (binding->view.buffer == 0 && !(pass->kernel->takes.storage_mask & (1u << index))) {
        return (gp_view){0};
    }
    char field[48];
    (void)snprintf(field, sizeof field, "passes[%u].bindings[%u].view", pass_index, index);
    if (binding->view.buffer == 0) {
        if (gp_host_binding(call->gp->driver, index).buffer == 0) {
            gp_fail(call, GPUPRIM_ERROR_MISSING,
                    "%s is absent and the host has bound nothing there, but %s uses that binding",
                    field, pass->kernel->name);
        }
        return (gp_view){0};
    }
    size_t size = binding->item_size != 0 ? binding->item_size : 4;
    if (size % 4 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT,
                "passes[%u].bindings[%u].item_size is %llu, which is not a multiple of 4",
                pass_index, index, (unsigned long long)size);
    }
    uint32_t items = binding->item_count;
    items = items != 0 ? items : items_to_end(call, field, binding->view, size);
    gp_view view = gp_check_view(call, field, binding->view, size, items, GP_READ);
    gp_forget_views(call);
    return view;
}

static void check_params(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    uint32_t needed = pass->kernel->takes.uniforms.params_size;
    if (pass->params_size > GPUPRIM_MAX_PARAMS_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "passes[%u].params_size is %llu; at most %d", index,
                (unsigned long long)pass->params_size, GPUPRIM_MAX_PARAMS_SIZE);
    } else if (needed > 0 && (!pass->params || pass->params_size == 0)) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "passes[%u] needs params and params_size: %s has a GPUPRIM_PARAMS block", index,
                pass->kernel->name);
    } else if (gp_round_up(pass->params_size, BLOCK_PADDING) < needed) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "passes[%u].params_size is %llu, but the std140 block of %s has %u bytes", index,
                (unsigned long long)pass->params_size, pass->kernel->name, needed);
    }
}

/* A buffer that this context does not know may yet be the right structure, so it is refused only
 * where the kernel has another use for it. The module then checks the tag in its header. */
static void check_module(gp_call *call, uint32_t index, const gp_launch *launch,
                         const gp_kernel_module *module) {
    const uint64_t slack = 256; /* a binding may end at the last whole item of any size */
    uint32_t at = module->binding;
    gp_range range = at < GPUPRIM_MAX_BINDINGS && launch->ranges[at].buffer != 0
                         ? launch->ranges[at]
                         : gp_host_binding(call->gp->driver, at);
    const gp_structure *structure = gp_structure_of(call->gp, range.buffer);
    gp_watch(call, structure ? &structure->object : NULL);
    const char *problem = NULL;
    char found[48];
    if (range.buffer == 0) {
        problem = "nothing is bound there";
    } else if (!structure && module->shares_binding) {
        problem = "the kernel has a block of its own there; set the module's binding";
    } else if (structure && structure->module != module->module) {
        (void)snprintf(found, sizeof found, "a %s is bound there",
                       gp_module_of(structure->module)->noun);
        problem = found;
    } else if (structure &&
               (range.offset != 0 ||
                (range.size != 0 && range.size + slack < structure->object.storage.size))) {
        problem = "only a part of its buffer is bound there";
    }
    if (problem) {
        gp_fail(call, range.buffer == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "passes[%u]: modules[%u] of %s reads a %s at binding %u, but %s", index,
                module->index, launch->name, gp_module_of(module->module)->noun, at, problem);
    }
}

static uint32_t *pair_of(gp_launch *launch, size_t index) {
    return &launch->args[2 * index];
}

static void add_pass(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const gpuprim_kernel *kernel = pass->kernel;
    if (!kernel) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "passes[%u].kernel is null", index);
        return;
    }
    if (kernel->object.owner != call->gp) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "passes[%u].kernel belongs to another context", index);
        return;
    }
    check_params(call, index, pass);
    char field[32];
    (void)snprintf(field, sizeof field, "passes[%u].count", index);
    gp_count count = gp_check_count(call, field, pass->count);
    gp_forget_views(call);
    gp_launch *launch = gp_add_launch(call, count, kernel->takes.threads, UINT32_MAX);
    if (!launch) {
        return;
    }
    launch->name = kernel->name;
    launch->program = kernel->object.program;
    launch->host = &kernel->takes.uniforms;
    launch->params = pass->params;
    launch->params_size = (uint32_t)pass->params_size;
    launch->count = gp_control_count_block(count);

    pair_of(launch, GP_HOST_ARG_COUNT)[0] = count.max;
    pair_of(launch, GP_HOST_ARG_COUNT)[1] = count.latch != 0;
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        gp_view view = check_binding(call, index, pass, i);
        uint32_t *address = pair_of(launch, GP_HOST_ARG_VIEWS + i);
        address[1] = 1;
        if (view.buffer != 0) {
            gp_bind_view(call, view, &launch->ranges[i], address);
        }
    }
    for (uint32_t i = 0; i < kernel->module_count && gp_ok(call); i++) {
        check_module(call, index, launch, &kernel->modules[i]);
    }
}

gpuprim_status gpuprim_dispatch(gpuprim_context *gp, const gpuprim_dispatch_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_dispatch", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (desc->pass_count == 0 || !desc->passes) {
        /* A forgotten pass_count would otherwise succeed and do nothing. */
        gp_fail(call, GPUPRIM_ERROR_MISSING, desc->passes ? "pass_count is 0" : "passes is null");
        return gp_end(call);
    }
    for (uint32_t i = 0; i < desc->pass_count && gp_ok(call); i++) {
        add_pass(call, i, &desc->passes[i]);
    }
    return gp_end(call);
}
