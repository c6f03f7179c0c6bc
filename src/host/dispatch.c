/* The public dispatcher: checks a host's passes and records them. */
#include "core/context.h"
#include "gl/host_state.h"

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
    return items < UINT32_MAX ? (uint32_t)items : UINT32_MAX;
}

static gp_view check_binding(gp_call *call, uint32_t pass_index, const gpuprim_pass *pass,
                             uint32_t index) {
    const gpuprim_binding *binding = &pass->bindings[index];
    if (binding->view.buffer == 0 && !(pass->kernel->storage_mask & (1u << index))) {
        return (gp_view){0};
    }
    char field[48];
    (void)snprintf(field, sizeof field, "passes[%u].bindings[%u].view", pass_index, index);
    if (binding->view.buffer == 0) {
        if (gp_indexed_binding(&call->gp->gl, GL_SHADER_STORAGE_BUFFER, index).buffer == 0) {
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
    uint32_t needed = pass->kernel->params_size;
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

static const char *structure_of(gpuprim_module module) {
    return module == GPUPRIM_MODULE_GRID         ? "grid"
           : module == GPUPRIM_MODULE_POINT_TREE ? "point tree"
                                                 : "ray tree";
}

/* A buffer that this context does not know may yet be the right structure, so it is refused only
 * where the kernel has another use for it. The module then checks the tag in its header. */
static void check_module(gp_call *call, uint32_t index, const gp_record *record,
                         const gp_kernel_module *module) {
    const uint64_t slack = 256; /* a binding may end at the last whole item of any size */
    uint32_t at = module->binding;
    gp_range range = at < GPUPRIM_MAX_BINDINGS && record->ranges[at].buffer != 0
                         ? record->ranges[at]
                         : gp_indexed_binding(&call->gp->gl, GL_SHADER_STORAGE_BUFFER, at);
    const gp_object *object = gp_object_of(call->gp, range.buffer);
    const char *problem = NULL;
    char found[48];
    if (range.buffer == 0) {
        problem = "nothing is bound there";
    } else if (!object && module->shares_binding) {
        problem = "the kernel has a block of its own there; set the module's binding";
    } else if (object && object->module != module->module) {
        (void)snprintf(found, sizeof found, "a %s is bound there", structure_of(object->module));
        problem = found;
    } else if (object && (range.offset != 0 ||
                          (range.size != 0 && range.size + slack < object->storage.size))) {
        problem = "only a part of its buffer is bound there";
    }
    if (problem) {
        gp_fail(call, range.buffer == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "passes[%u]: modules[%u] of %s reads a %s at binding %u, but %s", index,
                module->index, record->name, structure_of(module->module), at, problem);
    }
}

static void record_pass(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const gpuprim_kernel *kernel = pass->kernel;
    if (!kernel) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "passes[%u].kernel is null", index);
        return;
    }
    if (kernel->owner != call->gp) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "passes[%u].kernel belongs to another context", index);
        return;
    }
    check_params(call, index, pass);
    char field[32];
    (void)snprintf(field, sizeof field, "passes[%u].count", index);
    gp_count count = gp_check_count(call, field, pass->count);
    gp_forget_views(call);
    gp_record *record = gp_add_record(call, count, kernel->threads, UINT32_MAX);
    if (!record) {
        return;
    }
    record->name = kernel->name;
    record->program = kernel->program;
    record->kernel = kernel;
    record->params = pass->params;
    record->params_size = (uint32_t)pass->params_size;
    record->count_slot = count.slot;

    /* gpuprim_args, as shaders/host/kernel.glsl lays it out. */
    record->args[0] = count.max;
    record->args[1] = count.slot != 0;
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        gp_view view = check_binding(call, index, pass, i);
        uint32_t *address = &record->args[2 + 2 * i];
        address[1] = 1;
        if (view.buffer != 0) {
            gp_bind_view(call, view, &record->ranges[i], address);
        }
    }
    for (uint32_t i = 0; i < kernel->module_count && gp_ok(call); i++) {
        check_module(call, index, record, &kernel->modules[i]);
    }
}

gpuprim_status gpuprim_dispatch(gpuprim_context *gp, const gpuprim_dispatch_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_dispatch", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (desc->pass_count == 0 || !desc->passes) {
        /* A forgotten pass_count would otherwise succeed and do nothing. */
        gp_fail(call, GPUPRIM_ERROR_MISSING, desc->passes ? "pass_count is 0" : "passes is null");
        return gp_end(call);
    }
    for (uint32_t i = 0; i < desc->pass_count && gp_ok(call); i++) {
        record_pass(call, i, &desc->passes[i]);
    }
    return gp_end(call);
}
