#include "compile/variant.h"

#include "base/faults.h"

#include <stdio.h>

static void write_define(gp_source *source, const char *name, uint32_t value) {
    gp_source_print(source, "#define %s %u\n", name, value);
}

static void write_uint(gp_source *source, const char *name, uint32_t value) {
    gp_source_print(source, "#define %s %uu\n", name, value);
}

static void write_target(gp_source *source, const gp_target *target) {
    gp_source_print(source, "%s", target->dialect.version);
    if (target->khr_subgroups) {
        static const char *const parts[] = {"basic",      "vote",    "ballot",
                                            "arithmetic", "shuffle", "shuffle_relative"};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            gp_source_print(source, "#extension GL_KHR_shader_subgroup_%s : require\n", parts[i]);
        }
    }
    const bool arb_ballots = target->tuned && !target->khr_subgroups;
    if (arb_ballots || target->quads_in_halves) {
        gp_source_print(source, "#extension GL_ARB_gpu_shader_int64 : require\n");
    }
    if (arb_ballots) {
        gp_source_print(source, "#extension GL_ARB_shader_ballot : require\n");
    }
    gp_source_print(source, "#define GP_READONLY %s\n", target->dialect.readonly);
    write_define(source, "GP_TUNED", target->tuned);
    write_define(source, "GP_SUBGROUP_KHR", target->khr_subgroups);
    write_define(source, "GP_LANES", target->lanes);
    write_uint(source, "GP_GROUP_LIMIT", target->group_limit);
    write_define(source, "GP_TEST_FALLBACKS", target->test_fallbacks);
    write_define(source, "GP_LOOP_LIMIT", target->limits_loops);
    write_define(source, "GP_CHECKS_LANES", target->checks_lanes);
    write_define(source, "GP_POLLS_BY_LOADS", target->polls_by_loads);
    write_define(source, "GP_ORDERS_ATOMICS", target->orders_atomics);
    write_define(source, "GP_QUADS_IN_HALVES", target->quads_in_halves);
#define WRITE_FAULT(name, text) write_uint(source, "GP_FAULT_" #name, GPUPRIM_FAULT_##name);
    GP_FAULT_LIST(WRITE_FAULT)
}

/* Declares the array gp_NAME_TYPEs. */
static void write_array(gp_source *source, const gp_block *block, uint32_t binding,
                        const char *type) {
    const char *coherence = block->polled ? "GP_POLLED " : block->received ? "GP_RECEIVED " : "";
    gp_source_print(source,
                    "layout(std430, binding = %u) %s%sbuffer gp_%s_%s_block { %s gp_%s_%ss[]; };\n",
                    binding, coherence, block->written ? "" : "GP_READONLY ", block->name, type,
                    type, block->name, type);
}

static const char *vector_noun(const gp_block *block) {
    return gp_vector_words(block) == 2 ? "pair" : "quad";
}

/* Each accessor is one assignment between `value` and `place`, or a loop of them over the words. */
static void write_vector_accessors(gp_source *source, const gp_block *block, uint32_t binding) {
    const char *name = block->name;
    uint32_t words = gp_vector_words(block);
    const char *type = words == 2 ? "uvec2" : "uvec4";
    const char *noun = vector_noun(block);
    const char *value = block->vector_block ? "v" : "v[k]";
    const bool stored = block->vector_block && words == 4;
    char loop[40] = "";
    char place[256];
    if (block->vector_block) {
        const char *element = stored ? "gp_stored_quad" : type;
        write_array(source, block, binding, element);
        (void)snprintf(place, sizeof place,
                       "gp_%s_%ss[%s_gp_first / %uu + q * max(%s_gp_stride / %uu, 1u)]", name,
                       element, name, words, name, words);
    } else {
        (void)snprintf(loop, sizeof loop, "for (uint k = 0u; k < %uu; k++) ", words);
        (void)snprintf(place, sizeof place, "%s%s", name,
                       block->item_words == 1 ? "(4u * q + k)" : "_word(q, k)");
    }
    gp_source_print(source, "%s %s_%s(uint q) { %s v; %s%s = %s(%s); return v; }\n", type, name,
                    noun, type, loop, value, stored ? "gp_from_stored" : "", place);
    if (block->written) {
        gp_source_print(source, "void %s_set_%s(uint q, %s v) { %s%s = %s(%s); }\n", name, noun,
                        type, loop, place, stored ? "gp_to_stored" : "", value);
    }
}

static void write_block(gp_source *source, const gp_block *block, uint32_t index) {
    const char *name = block->name;
    uint32_t binding = index + 1;
    gp_source_print(source, "#define HAS_%s %d\n", name, block->item_words != 0);
    if (block->item_words == 0) {
        return;
    }
    if (block->own) {
        gp_source_print(source, "#define %s_BINDING %u\n", name, binding);
        return;
    }
    write_array(source, block, binding, "uint");
    uint32_t address = GP_ARG_BUFFERS + 2 * index;
    gp_source_print(source, "#define %s_gp_first gp_arg(%u)\n", name, address);
    if (block->packed) {
        gp_source_print(source, "#define %s_gp_stride %uu\n", name, block->item_words);
    } else {
        gp_source_print(source, "#define %s_gp_stride gp_arg(%u)\n", name, address + 1);
    }
    gp_source_print(source,
                    "#define %s_word(i, w) gp_%s_uints[%s_gp_first + uint(i) * %s_gp_stride + "
                    "uint(w)]\n",
                    name, name, name, name);
    gp_source_print(source, "#define %s(i) %s_word(i, 0u)\n", name, name);
    if (block->wide) {
        write_vector_accessors(source, block, binding);
    }
}

/* An expression that reads from every block that write_block declares, for lib/entry.glsl. */
static void write_use_of_blocks(gp_source *source, const gp_variant *variant) {
    gp_source_print(source, "#define GP_READ_EVERY_BLOCK 0u");
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && variant->blocks[i].name; i++) {
        const gp_block *block = &variant->blocks[i];
        if (block->item_words != 0 && !block->own) {
            gp_source_print(source, " | %s(0u)", block->name);
        }
        if (block->vector_block) {
            gp_source_print(source, " | %s_%s(0u).x", block->name, vector_noun(block));
        }
    }
    gp_source_print(source, "\n");
}

void gp_write_variant(gp_source *source, const gp_target *target, const gp_variant *variant) {
    write_target(source, target);
    gp_source_print(source, "// kernel: %s\n", variant->shader);
    write_uint(source, "THREADS", variant->threads);
    write_uint(source, "TILE", variant->tile);
    gp_source_print(source, "layout(local_size_x = %u) in;\n", variant->threads);
    gp_source_include(source, "lib/kernel.glsl");
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && variant->blocks[i].name; i++) {
        write_block(source, &variant->blocks[i], i);
    }
    write_use_of_blocks(source, variant);
    for (uint32_t i = 0; i < GP_MAX_DEFINES && variant->defines[i].name; i++) {
        write_define(source, variant->defines[i].name, variant->defines[i].value);
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && variant->params[i].name; i++) {
        gp_source_print(source, "#define %s gp_arg(%u)\n", variant->params[i].name,
                        GP_ARG_PARAMS + i);
    }
    gp_source_print(source, "#define main gp_kernel_main\n");
    gp_source_include(source, variant->shader);
    gp_source_print(source, "#undef main\n");
    gp_source_include(source, "lib/entry.glsl");
}
