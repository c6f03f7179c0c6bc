#ifndef GPUPRIM_TESTS_ALLOCATE_H
#define GPUPRIM_TESTS_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

/* Returns zeroed memory with one spare item. Ends the program if there is no memory. */
static inline void *allocate(size_t items, size_t item_size) {
    void *memory = calloc(items + 1, item_size);
    if (!memory) {
        (void)fprintf(stderr, "out of memory for %zu items\n", items);
        exit(EXIT_FAILURE);
    }
    return memory;
}

#endif
