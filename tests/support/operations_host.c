#include "operations_common.h"

#include <string.h>

/* The block has an instance name, so that Mesa needs no probe. A probe may fail to compile with no
 * error, which would mislead the tests that inject failures. */
static const char kernel_source[] =
    "layout(local_size_x = 32) in;\n"
    "layout(std430, binding = 0) buffer block { uint words[]; } target;\n"
    "GPUPRIM_PARAMS { uint value; } params;\n"
    "void main() {\n"
    "    uint i = gpuprim_item();\n"
    "    if (i < gpuprim_item_count()) target.words[gpuprim_word(0u, i)] = params.value + i;\n"
    "}\n";

static gpuprim_status call_kernel_create(gpuprim_context *gp, const void *desc) {
    gpuprim_kernel *kernel = NULL;
    gpuprim_status status = gpuprim_kernel_create(gp, desc, &kernel);
    gpuprim_kernel_destroy(gp, kernel);
    return status;
}

static void kernel_create(operation *op, uint32_t n, uint32_t module) {
    (void)n;
    DESCRIBE(kernel_create, gpuprim_kernel_desc);
    op->creates = true;
    gpuprim_glsl_desc *glsl = test_array(op->env, 1, sizeof *glsl);
    *glsl = (gpuprim_glsl_desc){.module = (gpuprim_module)module, .prefix = "own", .binding = 1};
    *d = (gpuprim_kernel_desc){.source = kernel_source, .modules = glsl, .module_count = 1};
}

static gpuprim_status call_dispatch(gpuprim_context *gp, const void *pass) {
    return gpuprim_dispatch(gp, pass ? &(gpuprim_dispatch_desc){pass, 1} : NULL);
}

static void dispatch(operation *op, uint32_t n, uint32_t value) {
    DESCRIBE(dispatch, gpuprim_pass);
    gpuprim_kernel_desc desc = {.source = kernel_source};
    assert_ok(op->env, gpuprim_kernel_create(op->gp, &desc, &op->kernel));
    d->kernel = op->kernel;
    d->params = memcpy(test_array(op->env, 1, sizeof value), &value, sizeof value);
    d->params_size = sizeof value;
    OUTPUT(bindings[0].view, n, 4);
    NUMBER(bindings[0].item_size, 4);
    NUMBER(bindings[0].item_count, n);
    COUNT(count, n);
}

const operation_entry host_operations[] = {
    ENTRY(dispatch, 7),
    ENTRY(kernel_create, GPUPRIM_MODULE_RAY_TREE),
    {0},
};
