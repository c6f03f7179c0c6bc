/* The functions of POSIX that the harness calls and Windows lacks. */
#include <fnmatch.h>
#include <shlwapi.h>
#include <stdlib.h>

int fnmatch(const char *pattern, const char *name, int flags) {
    (void)flags;
    return !PathMatchSpecA(name, pattern);
}

/* The C library's realloc, even in a test that wraps that name to make it fail. */
extern void *(*__imp_realloc)(void *memory, size_t size);

void *reallocarray(void *memory, size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : __imp_realloc(memory, total);
}
