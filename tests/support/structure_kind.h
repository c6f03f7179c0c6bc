/* The structures that hold points. */
#ifndef GPUPRIM_TESTS_STRUCTURE_KIND_H
#define GPUPRIM_TESTS_STRUCTURE_KIND_H

typedef enum structure_kind {
    DENSE_GRID,
    HASHED_GRID,
    POINT_TREE,
    STRUCTURE_KINDS
} structure_kind;

#endif
