#include "compile/cache.h"

#include "compile/program.h"

#include <stdlib.h>
#include <string.h>

/* Everything that the text of a variant depends on, as bytes. */
typedef struct signature {
    char bytes[2048];
    size_t size; /* past the array if it did not fit */
} signature;

typedef struct entry {
    char *bytes;
    size_t size;
    gp_compilation compilation; /* of a finished one, only the program is left */
    bool finished;
} entry;

static void add(signature *s, const void *bytes, size_t size) {
    if (s->size + size <= sizeof s->bytes) {
        memcpy(s->bytes + s->size, bytes, size);
    }
    s->size += size;
}

static void add_named(signature *s, const char *name, uint32_t value) {
    add(s, name, strlen(name) + 1);
    add(s, &value, sizeof value);
}

static void sign(signature *s, const gp_variant *variant) {
    s->size = 0;
    add_named(s, variant->shader, variant->threads);
    add(s, &variant->tile, sizeof variant->tile);
    for (uint32_t i = 0; i < GP_MAX_DEFINES && variant->defines[i].name; i++) {
        add_named(s, variant->defines[i].name, variant->defines[i].value);
    }
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && variant->blocks[i].name; i++) {
        const gp_block *b = &variant->blocks[i];
        const bool traits[] = {b->written, b->polled, b->received,    b->own,
                               b->packed,  b->wide,   b->vector_block};
        add_named(s, b->name, b->item_words);
        add(s, traits, sizeof traits);
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && variant->params[i].name; i++) {
        add_named(s, variant->params[i].name, 0);
    }
}

/* A driver with threads gets the text at once, so that it compiles a call's kernels side by side.
 */
static uint32_t add_program(gp_cache *cache, const signature *s, const gp_variant *variant) {
    gp_source source = {.error = cache->error};
    gp_write_variant(&source, &cache->target, variant);
    char *bytes = gp_failed(cache->error) ? NULL : gp_allocate(cache->error, s->size, 1);
    entry *added = bytes ? gp_list_add(cache->error, &cache->programs, sizeof *added) : NULL;
    if (!added) {
        free(bytes);
        gp_source_free(&source);
        return 0;
    }
    *added = (entry){.bytes = memcpy(bytes, s->bytes, s->size),
                     .size = s->size,
                     .compilation = gp_compilation_open(cache->driver, source, variant->shader)};
    cache->unfinished++;
    if (gp_capabilities_of(cache->driver)->compiler_threads) {
        gp_compilation_start(cache->driver, &added->compilation);
    }
    return added->compilation.program;
}

uint32_t gp_cache_program(gp_cache *cache, const gp_variant *variant) {
    signature s;
    sign(&s, variant);
    if (s.size > sizeof s.bytes) {
        gp_report(cache->error, GPUPRIM_ERROR_COMPILE, "the names for %s are too long",
                  variant->shader);
        return 0;
    }
    const entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        if (entries[i].size == s.size && memcmp(entries[i].bytes, s.bytes, s.size) == 0) {
            return entries[i].compilation.program;
        }
    }
    return add_program(cache, &s, variant);
}

void gp_cache_finish(gp_cache *cache, uint32_t program) {
    entry *entries = cache->programs.items;
    for (uint32_t i = 0; i < cache->programs.count && cache->unfinished > 0; i++) {
        entry *e = &entries[i];
        if (e->compilation.program == program && !e->finished) {
            cache->unfinished--;
            e->finished = gp_compilation_finish(cache->driver, &e->compilation) != 0;
            if (!e->finished) {
                free(e->bytes);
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
        free(entries[i].bytes);
    }
    free(cache->programs.items);
}
