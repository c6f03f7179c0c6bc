/* Compiling, and the cache of the library's kernel variants. */
#ifndef GPUPRIM_COMPILE_PROGRAM_H
#define GPUPRIM_COMPILE_PROGRAM_H

#include "compile/source.h"

/* Both give 0 after failing the call. */
GLuint gp_compile(const gp_source *source, const char *name);
GLuint gp_program_for(gp_call *call, const gp_pass *pass);

/* The cache's GL objects, and its host memory. */
void gp_programs_delete(const gpuprim_context *gp);
void gp_programs_free(gpuprim_context *gp);

/* variant.c: what, besides its name, shapes the declarations of a pass's buffer. */
typedef struct gp_layout {
    uint32_t flags;        /* of the gp_buffer; 0 if absent */
    uint32_t item_words;   /* 0 if absent */
    uint32_t packed;       /* the stride is a constant */
    uint32_t vector_block; /* a second block sees the binding as vectors */
} gp_layout;

void gp_choose_layouts(const gp_pass *pass, gp_layout layouts[GP_MAX_BUFFERS]);
void gp_write_variant(gp_source *source, const gp_pass *pass, const gp_layout *layouts);

#endif
