/* The leading preprocessor lines of a host's kernel. They may hold #version and #extension, so the
 * library's text must come after them, but their macros must not alter that text. */
#ifndef GPUPRIM_HOST_PREAMBLE_H
#define GPUPRIM_HOST_PREAMBLE_H

#include "compile/source.h"
#include "gpuprim/dispatch.h"

typedef struct gp_preamble {
    const char *text; /* past any comments and blanks, which GLSL ES forbids before #version */
    size_t size;
    uint32_t first_line;
    uint32_t next_line; /* the line on which the rest of the source starts */
    bool has_version;
} gp_preamble;

gp_preamble gp_find_preamble(const char *source);

/* Undefines the preamble's macros, except those that are meant for one of the modules. */
void gp_suspend_macros(gp_source *source, const gp_preamble *preamble,
                       const gpuprim_glsl_desc *modules, uint32_t module_count);

/* Defines all of the preamble's macros again. */
void gp_resume_macros(gp_source *source, const gp_preamble *preamble);

#endif
