/* Writes a kernel variant: the declarations that follow from a gp_pass, around the kernel's file.
 */
#include "compile/program.h"

static uint32_t vector_words(gp_layout layout) {
    return layout.item_words == 2 ? 2 : 4;
}

void gp_choose_layouts(const gp_pass *pass, gp_layout layouts[GP_MAX_BUFFERS]) {
    uint32_t spare_blocks = GP_MAX_BUFFERS;
    for (uint32_t i = 0; i < GP_MAX_BUFFERS; i++) {
        spare_blocks -= pass->buffers[i].view.buffer != 0;
    }
    for (uint32_t i = 0; i < GP_MAX_BUFFERS; i++) {
        const gp_view *view = &pass->buffers[i].view;
        gp_layout *layout = &layouts[i];
        *layout = (gp_layout){0};
        if (view->buffer == 0) {
            continue;
        }
        layout->flags = pass->buffers[i].flags & ~(unsigned)GP_READ;
        layout->item_words = layout->flags & GP_OWN_BLOCK ? 1 : gp_max(view->item_size / 4, 1);
        layout->packed = view->stride == view->item_size;
        uint32_t width = 4 * vector_words(*layout);
        bool whole = view->item_size == 4 ? layout->packed != 0 : view->stride % width == 0;
        if ((layout->flags & GP_WIDE) && whole && view->offset % width == 0 && spare_blocks > 0) {
            layout->vector_block = 1;
            spare_blocks--;
        }
    }
}

static void write_device(gp_source *source, const gp_pass *pass) {
    const gpuprim_context *gp = source->call->gp;
    const gp_device *device = &gp->device;
    gp_source_print(source, "#version 430\n");
    if (device->native_subgroups) {
        static const char *const parts[] = {"basic",      "vote",    "ballot",
                                            "arithmetic", "shuffle", "shuffle_relative"};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            gp_source_print(source, "#extension GL_KHR_shader_subgroup_%s : require\n", parts[i]);
        }
    } else if (device->tuned) {
        gp_source_print(source, "#extension GL_ARB_gpu_shader_int64 : require\n"
                                "#extension GL_ARB_shader_ballot : require\n");
    }
    gp_source_print(source,
                    "#define GP_TUNED %d\n#define GP_SUBGROUP_KHR %d\n#define GP_LANES %u\n"
                    "#define GP_SHARED_SIZE %u\n#define GP_GROUP_LIMIT %uu\n"
                    "#define GP_TEST_FALLBACKS %d\n#define GP_LOOP_LIMIT %d\n"
                    "#define GP_OWN_INDIRECT %d\n#define GP_ARG_VECTORS %d\n"
                    "#define GP_CHECKS_LANES %d\n#define GP_POLLS_BY_LOADS %u\n",
                    device->tuned, device->native_subgroups, device->subgroup_size,
                    device->limits.shared_size, device->limits.group_count, device->test_fallbacks,
                    gp->llvmpipe, pass->indirect.buffer != 0, GP_ARG_WORDS / 4,
                    device->tuned && device->tuning.checks_lanes, device->tuning.polls_by_loads);
    gp_source_print(source,
                    "#define THREADS %uu\n#define TILE %uu\nlayout(local_size_x = %u) in;\n",
                    pass->threads, pass->tile, pass->threads);
}

static void write_argument(gp_source *source, const char *name, const char *suffix, uint32_t word) {
    gp_source_print(source, "#define %s%s gp_args[%u].%c\n", name, suffix, word / 4,
                    "xyzw"[word % 4]);
}

static void write_block(gp_source *source, const char *name, uint32_t binding, uint32_t flags,
                        const char *type) {
    gp_source_print(source,
                    "layout(std430, binding = %u) %s%sbuffer gp_%s_%s_block { %s gp_%s_%ss[]; };\n",
                    binding, flags & GP_POLLED ? "GP_POLLED " : "",
                    flags & GP_WRITE ? "" : "readonly ", name, type, type, name, type);
}

static void write_vectors(gp_source *source, const char *name, uint32_t binding, gp_layout layout) {
    uint32_t words = vector_words(layout);
    const char *type = words == 2 ? "uvec2" : "uvec4";
    const char *noun = words == 2 ? "pair" : "quad";
    if (layout.vector_block) {
        write_block(source, name, binding, layout.flags, type);
        gp_source_print(source,
                        "#define GP_VECTOR gp_%s_%ss[%s_gp_first / %uu + q * max(%s_gp_stride / "
                        "%uu, 1u)]\n#define GP_GET v = GP_VECTOR\n#define GP_SET GP_VECTOR = v\n",
                        name, type, name, words, name, words);
    } else {
        gp_source_print(
            source,
            "#define GP_VECTOR for (uint k = 0u; k < %uu; k++)\n"
            "#define GP_GET GP_VECTOR v[k] = %s%s\n#define GP_SET GP_VECTOR %s%s = v[k]\n",
            words, name, layout.item_words == 1 ? "(4u * q + k)" : "_word(q, k)", name,
            layout.item_words == 1 ? "(4u * q + k)" : "_word(q, k)");
    }
    gp_source_print(source, "%s %s_%s(uint q) { %s v; GP_GET; return v; }\n", type, name, noun,
                    type);
    if (layout.flags & GP_WRITE) {
        gp_source_print(source, "void %s_set_%s(uint q, %s v) { GP_SET; }\n", name, noun, type);
    }
    gp_source_print(source, "#undef GP_VECTOR\n#undef GP_GET\n#undef GP_SET\n");
}

static void write_buffer(gp_source *source, const char *name, uint32_t index, gp_layout layout) {
    uint32_t binding = index + 1;
    gp_source_print(source, "#define HAS_%s %d\n", name, layout.item_words != 0);
    if (layout.item_words == 0) {
        return;
    }
    if (layout.flags & GP_OWN_BLOCK) {
        gp_source_print(source, "#define %s_BINDING %u\n", name, binding);
        return;
    }
    write_block(source, name, binding, layout.flags, "uint");
    write_argument(source, name, "_gp_first", GP_ARG_BUFFERS + 2 * index);
    if (layout.packed) {
        gp_source_print(source, "#define %s_gp_stride %uu\n", name, layout.item_words);
    } else {
        write_argument(source, name, "_gp_stride", GP_ARG_BUFFERS + 2 * index + 1);
    }
    gp_source_print(source,
                    "#define %s_word(i, w) gp_%s_uints[%s_gp_first + uint(i) * %s_gp_stride + "
                    "uint(w)]\n#define %s(i) %s_word(i, 0u)\n",
                    name, name, name, name, name, name);
    if (layout.flags & GP_WIDE) {
        write_vectors(source, name, binding, layout);
    }
}

void gp_write_variant(gp_source *source, const gp_pass *pass, const gp_layout *layouts) {
    write_device(source, pass);
    gp_source_include(source, "lib/kernel.glsl");
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && pass->buffers[i].name; i++) {
        write_buffer(source, pass->buffers[i].name, i, layouts[i]);
    }
    for (uint32_t i = 0; i < GP_MAX_DEFINES && pass->defines[i].name; i++) {
        gp_source_print(source, "#define %s %u\n", pass->defines[i].name, pass->defines[i].value);
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && pass->params[i].name; i++) {
        write_argument(source, pass->params[i].name, "", GP_ARG_PARAMS + i);
    }
    gp_source_print(source, "#define main gp_kernel_main\n");
    gp_source_include(source, pass->shader);
    gp_source_print(source, "#undef main\n");
    gp_source_include(source, "lib/entry.glsl");
}
