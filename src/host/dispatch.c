/* The public dispatcher: checks a host's passes and lists them. */
#include "core/context.h"
#include "geometry/structure.h"
#include "host/kernel.h"
#include "host/module.h"
#include "host/shape.h"

#include <stdio.h>

typedef unsigned long long wide;

/* How many items lie between the view's offset and the end of its buffer. */
static uint32_t items_to_end(gpuprim_view view, size_t size, uint64_t buffer_size) {
    if (view.offset > buffer_size || size > buffer_size - view.offset) {
        return 1; /* which the range check then refuses */
    }
    uint64_t items = (buffer_size - view.offset - size) / (view.stride ? view.stride : size) + 1;
    return gp_saturate(items);
}

/* With skip_state_restore, the binding may still hold one of the library's private buffers. */
static void check_hosts_binding(gp_call *call, const char *field, const gpuprim_kernel *kernel,
                                uint32_t index) {
    uint32_t buffer = gp_host_binding(call->gp->driver, index).buffer;
    if (buffer == 0 || gp_is_private(call->gp, buffer)) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "%s.view is absent and the host has bound nothing there, but %s uses that binding",
                field, kernel->name);
    }
}

/* Whether the binding has an item for each of the pass's items or, by its count, work groups. */
static bool counts_the_pass(const gpuprim_binding *binding, const gpuprim_pass *pass) {
    return binding->item_count != 0 &&
           (binding->item_count == pass->count.max || binding->item_count == gp_most_items(pass));
}

/* Refuses a view whose items are not where the kernel's block has them. */
static void check_fit(gp_call *call, const char *field, const gpuprim_pass *pass, uint32_t index,
                      gp_view view) {
    const gpuprim_binding *binding = &pass->bindings[index];
    const gp_kernel_block *block = &pass->kernel->blocks[index];
    const char *name = pass->kernel->name;
    const uint32_t element = block->elements.stride;
    const uint64_t lead = view.offset % call->gp->device.limits.block_alignment;
    if (block->by_word) {
        return;
    }
    if (lead != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "%s.view.offset is %llu, where GL cannot bind, so the block of %s would start %llu "
                "bytes early; index it with gpuprim_word(%uu, item), or use a multiple of 256",
                field, (wide)view.offset, name, (wide)lead, index);
    } else if (element > 4 && binding->item_size == 0 && counts_the_pass(binding, pass)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "%s has an item_count but no item_size, so it would end as if items had 4 bytes, "
                "and those of %s have %u; set item_size",
                field, name, element);
    } else if (element != 0 && !block->elements.are_vectors && view.items > 1 &&
               view.stride % element != 0 && element % view.stride != 0) {
        gp_fail(
            call, GPUPRIM_ERROR_VALUE,
            "%s has items %u bytes apart, but GLSL lays the array of %s out %u bytes apart; pad "
            "the items, or declare an array of float and index it with gpuprim_word",
            field, view.stride, name, element);
    }
}

static void add_binding(gp_call *call, uint32_t pass_index, const gpuprim_pass *pass,
                        uint32_t index, gp_launch *launch) {
    const gpuprim_binding *binding = &pass->bindings[index];
    const bool used = pass->kernel->blocks[index].used;
    uint32_t *address = gp_host_arg(launch, GP_HOST_ARG_VIEWS + index);
    address[1] = 1;
    if (binding->view.buffer == 0 && !used) {
        return;
    }
    char field[48], view_field[56];
    (void)snprintf(field, sizeof field, "passes[%u].bindings[%u]", pass_index, index);
    if (binding->view.buffer == 0) {
        check_hosts_binding(call, field, pass->kernel, index);
        return;
    }
    (void)snprintf(view_field, sizeof view_field, "%s.view", field);
    size_t size = binding->item_size != 0 ? binding->item_size : 4;
    if (size % 4 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT, "%s.item_size is %llu, which is not a multiple of 4",
                field, (wide)size);
    }
    const bool to_end = binding->item_count == 0;
    uint64_t end = to_end ? gp_check_buffer(call, view_field, binding->view.buffer) : 0;
    uint32_t items = to_end ? items_to_end(binding->view, size, end) : binding->item_count;
    gp_view view = gp_check_view(call, view_field, binding->view, size, items, GP_READ);
    gp_forget_views(call);
    if (!gp_ok(call)) {
        return;
    }
    gp_range *range = &launch->ranges[index];
    gp_bind_view(call, view, range, address);
    if (to_end) {
        /* Bind past the last item too, since the kernel's element may span a whole stride. */
        uint64_t rest = end - end % 4 - range->offset, most = call->gp->device.limits.block_size;
        range->size = rest < most ? rest : most;
    }
    if (used) {
        check_fit(call, field, pass, index, view);
    }
}

static void check_params(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const gp_interface *takes = &pass->kernel->takes;
    if (pass->params_size > GPUPRIM_MAX_PARAMS_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "passes[%u].params_size is %llu; at most %d", index,
                (wide)pass->params_size, GPUPRIM_MAX_PARAMS_SIZE);
    } else if (takes->uniforms.params_size > 0 && (!pass->params || pass->params_size == 0)) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "passes[%u] needs params and params_size: %s has a GPUPRIM_PARAMS block", index,
                pass->kernel->name);
    } else if (pass->params_size < takes->params_end) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "passes[%u].params_size is %llu, but in the GPUPRIM_PARAMS block of %s, %s ends at "
                "byte %u; give every member, laid out by the rules of std140",
                index, (wide)pass->params_size, pass->kernel->name, takes->last_param,
                takes->params_end);
    }
}

/* Checks that the host has bound a buffer for each block that only it can bind. A block that has
 * passed once is not checked again, so that later dispatches make no GL queries. */
static void check_unseen(gp_call *call, uint32_t index, gpuprim_kernel *kernel) {
    static const char *const targets[] = {[GP_STORAGE_BLOCK] = "GL_SHADER_STORAGE_BUFFER",
                                          [GP_UNIFORM_BLOCK] = "GL_UNIFORM_BUFFER",
                                          [GP_ATOMIC_COUNTER] = "GL_ATOMIC_COUNTER_BUFFER"};
    for (; kernel->unseen_count > 0 && !call->gp->preparing; kernel->unseen_count--) {
        const gp_host_block *block = &kernel->unseen[kernel->unseen_count - 1];
        if (!gp_host_has_buffer(call->gp->driver, block->kind, block->binding)) {
            gp_fail(call, GPUPRIM_ERROR_MISSING,
                    "passes[%u]: %s uses %s, but nothing is at binding %u of %s; bind a buffer "
                    "there%s",
                    index, kernel->name, block->name, block->binding, targets[block->kind],
                    block->kind == GP_UNIFORM_BLOCK
                        ? ", or declare the block with GPUPRIM_PARAMS for `params` to fill it"
                        : "");
            return;
        }
    }
}

/* A buffer that this context does not know may still be the right structure, so it is refused only
 * if the kernel has its own block at that binding. On the GPU, the module checks the tag. */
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
    check_unseen(call, index, (gpuprim_kernel *)kernel);
    gp_launch *launch = gp_add_shaped_launch(call, index, pass);
    if (!launch) {
        return;
    }
    launch->name = kernel->name;
    launch->program = kernel->object.program;
    launch->host = &kernel->takes.uniforms;
    launch->params = pass->params;
    launch->params_size = (uint32_t)pass->params_size;
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        add_binding(call, index, pass, i, launch);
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
