/* See ../posix.c. */
#ifndef GPUPRIM_TESTS_STDLIB_H
#define GPUPRIM_TESTS_STDLIB_H

#include_next <stdlib.h>

void *reallocarray(void *memory, size_t count, size_t size);

#endif
