/* The private GL table. Include this, not glad itself. */
#ifndef GPUPRIM_GL_TABLE_H
#define GPUPRIM_GL_TABLE_H

#include <glad/gl.h>

/* Windows has a macro with the name of the table's member. */
#undef MemoryBarrier

#endif
