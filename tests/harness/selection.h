/* What a test program's arguments select. harness.h lists their forms. */
#ifndef GPUPRIM_TESTS_SELECTION_H
#define GPUPRIM_TESTS_SELECTION_H

#include "harness.h"

typedef struct selection {
    bool tuned, portable; /* the paths that were named, if any */
    size_t count;
    struct CMUnitTest *tests; /* copies, for free() */
} selection;

/* Prints why and selects no test if a word matches none, or if no test is left. */
selection select_tests(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

#endif
