/* The programs of the variants that a context has needed so far. */
#ifndef GPUPRIM_COMPILE_CACHE_H
#define GPUPRIM_COMPILE_CACHE_H

#include "compile/variant.h"
#include "gl/driver.h"

typedef struct gp_cache {
    gp_error *error;
    gp_driver *driver;
    gp_target target;
    gp_list programs;
    uint32_t unfinished; /* how many of the programs */
} gp_cache;

/* Finds or adds the variant's program, which may still be compiling. 0 after reporting an error. */
uint32_t gp_cache_program(gp_cache *cache, const gp_variant *variant);

/* Waits for the program, as is required before a launch. Forgets it if it fails to compile. */
void gp_cache_finish(gp_cache *cache, uint32_t program);

/* Starts the first compile not yet started. Without compiler threads, this may do all its work. */
void gp_cache_start_next(gp_cache *cache);

/* An unfinished program that gp_cache_finish would not wait for, or 0. */
uint32_t gp_cache_find_done(const gp_cache *cache);

/* Deletes the GL programs only if the GL context is current. */
void gp_cache_free(gp_cache *cache, bool is_current);

#endif
