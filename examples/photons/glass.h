/* A ray enters glass through a triangle's front, and files wind their triangles either way. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_GLASS_H
#define GPUPRIM_EXAMPLES_PHOTONS_GLASS_H

#include "scene.h"

/* Turns each closed piece of glass so that all its triangles face outwards. A piece within
 * another's bounds may be a hollow, so it keeps the file's winding relative to that outer piece. An
 * open sheet, such as a pond's surface, has only its winding to tell its outside, and is left
 * alone. A piece lies in one mesh, but may be the hollow of a piece in another. */
void glass_face_outwards(scene *s);

#endif
