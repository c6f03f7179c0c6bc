#include "host/ray_kernel.h"

#include "core/context.h"
#include "host/module.h"
#include "host/tokens.h"

/* What follows the prefix and its underscore. Empty if the name lacks them. */
static gp_token after_prefix(gp_token name, const char *prefix) {
    const size_t length = strlen(prefix);
    const bool has_it = gp_token_starts(name, prefix) && name.start[length] == '_';
    return (gp_token){has_it ? name.start + length + 1 : name.end, name.end};
}

static bool is_loop(gp_token name, const char *prefix) {
    const gp_token rest = after_prefix(name, prefix);
    return gp_token_is(rest, "closest_hits") || gp_token_is(rest, "any_hits");
}

static bool names_loop(const char *text, const gpuprim_glsl_desc *desc) {
    const gp_module *module = gp_module_of(desc->module);
    if (!module || !module->traces_rays || !desc->prefix) {
        return false;
    }
    gp_token t = gp_token_at(text);
    while (*t.start && !is_loop(t, desc->prefix)) {
        t = gp_token_at(t.end);
    }
    return *t.start;
}

/* The token after the next `sign`. */
static gp_token past(gp_token t, char sign) {
    while (*t.start && *t.start != sign) {
        t = gp_token_at(t.end);
    }
    return gp_token_at(t.end);
}

/* Whether a statement starts here that sets one of the module's variables alike for all items. */
static bool starts_setting(gp_token t, const char *prefix) {
    bool is_setting = after_prefix(t, prefix).start != t.end && *gp_token_at(t.end).start == '=';
    for (; is_setting && *t.start && *t.start != ';'; t = gp_token_at(t.end)) {
        is_setting = !gp_token_is(t, "gpuprim_item") && !gp_token_starts(t, "gl_");
    }
    return is_setting;
}

/* A use of the loop that is not the whole of main, or else an empty token. Settings may come first.
 * What lies beyond a preprocessor line may be another branch, so it does not count. */
static gp_token find_misplaced_loop(const char *text, const char *prefix) {
    bool may_start = false;
    gp_token t = gp_token_at(text);
    while (*t.start) {
        if (*t.start == '#') {
            may_start = true;
            t = gp_token_at(gp_skip_line(t.end));
        } else if (gp_token_is(t, "main")) {
            may_start = true;
            t = past(t, '{');
        } else if (is_loop(t, prefix)) {
            const gp_token next = past(t, ';');
            if (!may_start || !strchr("}#", *next.start)) {
                break;
            }
            t = next;
        } else if (may_start && starts_setting(t, prefix)) {
            t = past(t, ';');
        } else {
            may_start = false;
            t = gp_token_at(t.end);
        }
    }
    return t;
}

void gp_enable_ray_loop(gp_call *call, gp_source *source, const gpuprim_kernel_desc *desc) {
    for (uint32_t i = 0; i < desc->module_count; i++) {
        if (names_loop(desc->source, &desc->modules[i])) {
            gp_write_subgroup_extensions(source, &call->gp->cache.target);
            return;
        }
    }
}

static void write_settings(const gp_call *call, gp_source *source, const char *prefix) {
    const gp_target *target = &call->gp->cache.target;
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_source_print(source, "#define %s_impl_TUNED %d\n#define %s_impl_SUBGROUP_KHR %d\n", prefix,
                    target->tuned, prefix, target->khr_subgroups);
    gp_source_print(source, "#define %s_impl_LANES %u\n#define %s_impl_QUIRK_cuts_long_loops %d\n",
                    prefix, target->lanes, prefix, target->quirks.cuts_long_loops);
    gp_source_print(source,
                    "#define %s_impl_RAYS_PER_THREAD %uu\n#define %s_impl_RESIDENT_THREADS %uu\n",
                    prefix, tuning->rays_per_thread, prefix, tuning->resident_groups * 256);
}

void gp_add_ray_loop(gp_call *call, gp_source *source, const gpuprim_kernel_desc *desc,
                     const char *kernel_name) {
    for (uint32_t i = 0; i < desc->module_count && gp_ok(call); i++) {
        const char *prefix = desc->modules[i].prefix;
        if (!names_loop(desc->source, &desc->modules[i])) {
            continue;
        }
        const gp_token misplaced = find_misplaced_loop(desc->source, prefix);
        if (*misplaced.start) {
            gp_fail(call, GPUPRIM_ERROR_VALUE,
                    "in %s, %.*s must be the whole of main, since it shares out the items itself. "
                    "Only assignments to variables of %s may come before it, and only if they do "
                    "not depend on the item; move other code into its load or store function",
                    kernel_name, (int)(misplaced.end - misplaced.start), misplaced.start, prefix);
        }
        write_settings(call, source, prefix);
        gp_include_under(source, prefix, "host/ray_kernel.glsl");
    }
}
