/* A temporary folder for the files that a test program writes and reads again. */
#ifndef GPUPRIM_TESTS_FOLDER_H
#define GPUPRIM_TESTS_FOLDER_H

#include "harness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char temporary_folder[FILENAME_MAX];
static char earlier_folder[FILENAME_MAX];

/* Makes the folder, and makes it the current one. This and remove_folder give 0 on success, and
 * can be a cmocka group's setup and teardown. */
static inline int enter_folder(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    (void)snprintf(temporary_folder, FILENAME_MAX, "%s/gpuprim-XXXXXX", parent ? parent : "/tmp");
    return !getcwd(earlier_folder, FILENAME_MAX) || !mkdtemp(temporary_folder) ||
           chdir(temporary_folder) != 0;
}

/* Goes back to the earlier folder, and removes the temporary one with its files. */
static inline int remove_folder(void **state) {
    (void)state;
    DIR *folder = chdir(earlier_folder) == 0 ? opendir(temporary_folder) : NULL;
    if (!folder) {
        return -1;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    }
    return closedir(folder) || rmdir(temporary_folder);
}

static inline const char *write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static inline const char *write_text(const char *path, const char *text) {
    return write_bytes(path, text, strlen(text));
}

#endif
