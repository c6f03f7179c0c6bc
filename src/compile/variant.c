/* Writes the text of a variant: the context's constants, then GLSL for each thing that the kernel
 * declares, then the kernel. */
#include "compile/variant.h"

#include "base/faults.h"
#include "gpuprim/gpuprim.h"

#include <stdio.h>
#include <string.h>

static void write_define(gp_source *source, const char *name, uint32_t value) {
    gp_source_print(source, "#define %s %u\n", name, value);
}

static void write_uint(gp_source *source, const char *name, uint32_t value) {
    gp_source_print(source, "#define %s %uu\n", name, value);
}

/* The public enumerators that kernels compare their options with. */
#define ENUMERATORS(X)                                                                             \
    X(I32)                                                                                         \
    X(F32) X(SUM) X(MIN) X(SEARCH_UPPER_BOUND) X(SEARCH_EXACT) X(MODULE_BVH) X(MODULE_RAY_TREE)

void gp_write_subgroup_extensions(gp_source *source, const gp_target *target) {
    if (target->khr_subgroups) {
        static const char *const parts[] = {"basic",      "vote",    "ballot",
                                            "arithmetic", "shuffle", "shuffle_relative"};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            gp_source_print(source, "#extension GL_KHR_shader_subgroup_%s : require\n", parts[i]);
        }
    } else if (target->tuned) {
        gp_source_print(source, "#extension GL_ARB_gpu_shader_int64 : require\n"
                                "#extension GL_ARB_shader_ballot : require\n");
    }
}

static void write_target(gp_source *source, const gp_target *target) {
    gp_source_print(source, "%s", target->dialect.version);
    gp_write_subgroup_extensions(source, target);
    gp_source_print(source, "#define GP_READONLY %s\n", target->dialect.readonly);
    write_define(source, "GP_TUNED", target->tuned);
    write_define(source, "GP_SUBGROUP_KHR", target->khr_subgroups);
    write_define(source, "GP_LANES", target->lanes);
    write_uint(source, "GP_GROUP_LIMIT", target->group_limit);
    write_define(source, "GP_TEST_FALLBACKS", target->test_fallbacks);
#define WRITE_QUIRK(name, when) write_define(source, "GP_QUIRK_" #name, target->quirks.name);
    GP_QUIRK_TABLE(WRITE_QUIRK)
#define WRITE_FAULT(name, text) write_uint(source, "GP_FAULT_" #name, GPUPRIM_FAULT_##name);
    GP_FAULT_LIST(WRITE_FAULT)
#define WRITE_ENUMERATOR(name) write_define(source, "GPUPRIM_" #name, GPUPRIM_##name);
    ENUMERATORS(WRITE_ENUMERATOR)
}

/* Declares the array gp_NAME_TYPEs. */
static void write_array(gp_source *source, const gp_field *block, uint32_t binding,
                        const char *type) {
    const char *coherence = block->qualifiers & GP_POLLED     ? "GP_POLLED "
                            : block->qualifiers & GP_RECEIVED ? "GP_RECEIVED "
                                                              : "";
    gp_source_print(source,
                    "layout(std430, binding = %u) %s%sbuffer gp_%s_%s_block { %s gp_%s_%ss[]; };\n",
                    binding, coherence, block->role == GP_ROLE_IN ? "GP_READONLY " : "",
                    block->name, type, type, block->name, type);
}

static const char *vector_noun(const gp_setting *setting) {
    return setting->value == 2 ? "pair" : "quad";
}

/* Each accessor is one assignment between `value` and `place`, or a loop of them over the words. */
static void write_vector_accessors(gp_source *source, const gp_field *block,
                                   const gp_setting *setting, uint32_t words) {
    const char *name = block->name;
    const char *type = words == 2 ? "uvec2" : "uvec4";
    const char *noun = vector_noun(setting);
    const char *value = setting->vector_block ? "v" : "v[k]";
    const bool stored = setting->vector_block && words == 4;
    char loop[40] = "";
    char place[256];
    if (setting->vector_block) {
        const char *element = stored ? "gp_stored_quad" : type;
        write_array(source, block, setting->place, element);
        (void)snprintf(place, sizeof place,
                       "gp_%s_%ss[%s_gp_first / %uu + q * max(%s_gp_stride / %uu, 1u)]", name,
                       element, name, words, name, words);
    } else {
        (void)snprintf(loop, sizeof loop, "for (uint k = 0u; k < %uu; k++) ", words);
        (void)snprintf(place, sizeof place, "%s%s", name,
                       setting->value == 1 ? "(4u * q + k)" : "_word(q, k)");
    }
    gp_source_print(source, "%s %s_%s(uint q) { %s v; %s%s = %s(%s); return v; }\n", type, name,
                    noun, type, loop, value, stored ? "gp_from_stored" : "", place);
    if (block->role != GP_ROLE_IN) {
        gp_source_print(source, "void %s_set_%s(uint q, %s v) { %s%s = %s(%s); }\n", name, noun,
                        type, loop, place, stored ? "gp_to_stored" : "", value);
    }
}

/* Reads of an absent @in give 0, and the compiler drops writes to an absent @out. An absent @inout
 * becomes a spare word of the control buffer, since atomics compile only on buffer words. */
static void write_absent_block(gp_source *source, const gp_field *block) {
    static const char *const words[] = {[GP_ROLE_IN] = "0u",
                                        [GP_ROLE_OUT] = "gp_nowhere",
                                        [GP_ROLE_INOUT] = "gp_control[GP_CONTROL_SINK]"};
    const char *name = block->name;
    gp_source_print(source, "#define %s_word(i, w) %s\n", name, words[block->role]);
    gp_source_print(source, "#define %s_quad(q) uvec4(0u)\n", name);
    gp_source_print(source, "#define %s_set_quad(q, v)\n#define %s_set_pair(q, v)\n", name, name);
}

static void write_block(gp_source *source, const gp_field *block, const gp_setting *setting) {
    const char *name = block->name;
    gp_source_print(source, "#define HAS_%s %d\n", name, setting->value != 0);
    gp_source_print(source, "#define %s(i) %s_word(i, 0u)\n", name, name);
    if (setting->value == 0) {
        write_absent_block(source, block);
        return;
    }
    write_array(source, block, setting->place, "uint");
    const uint32_t address = GP_ARG_BLOCK(setting->place);
    gp_source_print(source, "#define %s_gp_first gp_arg(%u)\n", name, address);
    if (setting->packed) {
        gp_source_print(source, "#define %s_gp_stride %uu\n", name, setting->value);
    } else {
        gp_source_print(source, "#define %s_gp_stride gp_arg(%u)\n", name, address + 1);
    }
    gp_source_print(source,
                    "#define %s_word(i, w) gp_%s_uints[%s_gp_first + uint(i) * %s_gp_stride + "
                    "uint(w)]\n",
                    name, name, name, name);
    const uint32_t vector_words = gp_vector_words(block, setting->value);
    if (vector_words != 0) {
        write_vector_accessors(source, block, setting, vector_words);
    }
}

static void write_field(gp_source *source, const gp_field *field, const gp_setting *setting) {
    const char *name = field->name;
    if (field->role < GP_ROLE_STRUCTURE) {
        write_block(source, field, setting);
    } else if (field->role == GP_ROLE_STRUCTURE) {
        gp_source_print(source, "#define gpm_BINDING %u\n", setting->place);
    } else if (field->role == GP_ROLE_OPTION) {
        write_define(source, name, setting->value);
    } else if (strcmp(field->type, "count") == 0) {
        gp_source_print(source, "#define %s() gp_count_param(%u)\n#define %s_max gp_arg(%u)\n",
                        name, setting->place, name, setting->place);
    } else {
        gp_source_print(source, "#define %s gp_%s_param(%u)\n", name, field->type, setting->place);
    }
}

/* Defines an expression that reads every block of the kernel, for GP_KEEP_BINDINGS. */
static void write_use_of_blocks(gp_source *source, const gp_variant *variant) {
    gp_source_print(source, "#define GP_READ_EVERY_BLOCK 0u");
    const gp_setting *setting = variant->settings;
    for (const gp_field *field = variant->kernel->fields; field->name; field++, setting++) {
        if (field->role < GP_ROLE_STRUCTURE && setting->value != 0) {
            gp_source_print(source, " | %s(0u)", field->name);
        }
        if (field->role == GP_ROLE_STRUCTURE) {
            gp_source_print(source, " | gpm_impl_row(0u).x");
        }
        if (setting->vector_block) {
            gp_source_print(source, " | %s_%s(0u).x", field->name, vector_noun(setting));
        }
    }
    gp_source_print(source, "\n");
}

void gp_write_variant(gp_source *source, const gp_target *target, const gp_variant *variant) {
    const gp_kernel *kernel = variant->kernel;
    write_target(source, target);
    gp_source_print(source, "// kernel: %s\n", kernel->path);
    write_uint(source, "THREADS", variant->threads);
    write_uint(source, "TILE", variant->tile);
    gp_source_include(source, "lib/kernel.glsl");
    if (target->quirks.crashes_on_precise) {
        source->replaces_precise = true;
        gp_source_include(source, "lib/rounded.glsl");
    }
    gp_source_print(source, "layout(local_size_x = %u) in;\n", variant->threads);
    for (size_t i = 0; kernel->fields[i].name; i++) {
        write_field(source, &kernel->fields[i], &variant->settings[i]);
    }
    write_use_of_blocks(source, variant);
    gp_source_print(source, "#define main gp_kernel_main\n");
    gp_source_include(source, kernel->path);
    gp_source_print(source, "#undef main\n");
    gp_source_include(source, "lib/entry.glsl");
}
