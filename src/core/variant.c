/* Writes a kernel variant: the declarations that follow from a gp_pass, around the kernel's file.
 */
#include "core/program.h"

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
        layout->flags = pass->buffers[i].flags & (GP_WRITE | GP_WIDE | GP_COHERENT | GP_OWN_BLOCK);
        layout->item_words = layout->flags & GP_OWN_BLOCK ? 1 : gp_max(view->item_size / 4, 1);
        layout->packed = view->stride == view->item_size;
        bool whole_quads =
            view->item_size == 16 ? view->stride % 16 == 0 : view->item_size == 4 && layout->packed;
        if ((layout->flags & GP_WIDE) && whole_quads && view->offset % 16 == 0 &&
            spare_blocks > 0) {
            layout->quad_block = 1;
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
                    "#define GP_OWN_INDIRECT %d\n#define GP_ARG_VECTORS %d\n",
                    device->tuned, device->native_subgroups, device->subgroup_size,
                    device->limits.shared_size, device->limits.group_count, device->test_fallbacks,
                    gp->loop_limit, pass->indirect.buffer != 0, GP_ARG_WORDS / 4);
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
                    binding, flags & GP_COHERENT ? "coherent " : "",
                    flags & GP_WRITE ? "" : "readonly ", name, type, type, name, type);
}

static void write_quads(gp_source *source, const char *name, uint32_t binding, gp_layout layout) {
    bool writes = layout.flags & GP_WRITE;
    if (layout.quad_block) {
        write_block(source, name, binding, layout.flags, "uvec4");
        gp_source_print(source,
                        "#define %s_quad(q) gp_%s_uvec4s[%s_gp_first / 4u + uint(q) * "
                        "max(%s_gp_stride / 4u, 1u)]\n",
                        name, name, name, name);
        if (writes) {
            gp_source_print(source, "void %s_set_quad(uint q, uvec4 v) { %s_quad(q) = v; }\n", name,
                            name);
        }
        return;
    }
    gp_source_print(source, "#define GP_PART(k) %s%s\n", name,
                    layout.item_words == 1 ? "(4u * q + k)" : "_word(q, k)");
    gp_source_print(source,
                    "uvec4 %s_quad(uint q) {\n"
                    "    return uvec4(GP_PART(0u), GP_PART(1u), GP_PART(2u), GP_PART(3u));\n}\n",
                    name);
    if (writes) {
        gp_source_print(
            source,
            "void %s_set_quad(uint q, uvec4 v) {\n"
            "    GP_PART(0u) = v.x; GP_PART(1u) = v.y; GP_PART(2u) = v.z; GP_PART(3u) = v.w;\n}\n",
            name);
    }
    gp_source_print(source, "#undef GP_PART\n");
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
        write_quads(source, name, binding, layout);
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
