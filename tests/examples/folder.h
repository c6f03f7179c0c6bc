/* A temporary folder for the files that a test program writes and reads again. */
#ifndef GPUPRIM_TESTS_EXAMPLES_FOLDER_H
#define GPUPRIM_TESTS_EXAMPLES_FOLDER_H

#include "harness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A group's setup and teardown. */
static int enter_folder(void **state) {
    static char path[FILENAME_MAX];
    const char *parent = getenv("TMPDIR");
    (void)snprintf(path, sizeof path, "%s/gpuprim-XXXXXX", parent ? parent : "/tmp");
    *state = mkdtemp(path) && chdir(path) == 0 ? path : NULL;
    return *state ? 0 : -1;
}

static int remove_folder(void **state) {
    DIR *folder = *state ? opendir(*state) : NULL;
    if (!folder) {
        return -1;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    }
    return closedir(folder) || rmdir(*state);
}

static const char *write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static const char *write_text(const char *path, const char *text) {
    return write_bytes(path, text, strlen(text));
}

#endif
