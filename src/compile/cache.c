#include "compile/cache.h"

#include "compile/program.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
    gp_variant variant;
    gp_compilation compilation; /* once it is finished, only its program is valid */
    bool finished;
} entry;

/* A driver with compiler threads starts at once, so that a call's kernels compile in parallel. */
static uint32_t add_program(gp_cache *cache, const gp_variant *variant) {
    gp_source source = {.error = cache->error};
    gp_write_variant(&source, &cache->target, variant);
    entry *added =
        gp_failed(cache->error) ? NULL : gp_list_add(cache->error, &cache->programs, sizeof *added);
    if (!added) {
        gp_source_free(&source);
        return 0;
    }
    added->variant = *variant;
    added->compilation = gp_compilation_open(cache->driver, source, variant->kernel->path);
    cache->unfinished++;
    if (gp_capabilities_of(cache->driver)->compiler_threads) {
        gp_compilation_start(cache->driver, &added->compilation);
    }
    return added->compilation.program;
}

uint32_t gp_cache_program(gp_cache *cache, const gp_variant *variant) {
    const entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        if (memcmp(&entries[i].variant, variant, sizeof *variant) == 0) {
            return entries[i].compilation.program;
        }
    }
    return add_program(cache, variant);
}

void gp_cache_finish(gp_cache *cache, uint32_t program) {
    entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count && cache->unfinished > 0; i++) {
        entry *e = &entries[i];
        if (e->compilation.program == program && !e->finished) {
            cache->unfinished--;
            e->finished = gp_compilation_finish(cache->driver, &e->compilation) != 0;
            if (!e->finished) {
                *e = entries[--cache->programs.count];
            }
            return;
        }
    }
}

void gp_cache_start_next(gp_cache *cache) {
    entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        if (!entries[i].finished && entries[i].compilation.shader == 0) {
            gp_compilation_start(cache->driver, &entries[i].compilation);
            return;
        }
    }
}

uint32_t gp_cache_find_done(const gp_cache *cache) {
    const entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        const gp_compilation *compilation = &entries[i].compilation;
        if (!entries[i].finished && gp_compilation_is_done(cache->driver, compilation)) {
            return compilation->program;
        }
    }
    return 0;
}

void gp_cache_free(gp_cache *cache, bool is_current) {
    entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        if (!entries[i].finished) {
            gp_compilation_drop(cache->driver, &entries[i].compilation, is_current);
        } else if (is_current) {
            gp_program_delete(cache->driver, entries[i].compilation.program);
        }
    }
    free(cache->programs.items);
}
