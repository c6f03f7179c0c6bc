#include "selection.h"

#include "allocate.h"

#include <fnmatch.h>
#include <string.h>

static bool is_path(const char *word) {
    return strcmp(word, "tuned") == 0 || strcmp(word, "portable") == 0;
}

static bool matches(const char *word, const char *name) {
    const char *pattern = word[0] == '-' ? word + 1 : word;
    return strstr(name, pattern) || fnmatch(pattern, name, 0) == 0;
}

static bool matches_any(const char *word, const struct CMUnitTest *tests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (matches(word, tests[i].name)) {
            return true;
        }
    }
    return false;
}

static bool is_selected(int argc, char **argv, const char *name) {
    bool any_wanted = false;
    bool wanted = false;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-' && matches(argv[i], name)) {
            return false;
        }
        if (argv[i][0] != '-' && !is_path(argv[i])) {
            any_wanted = true;
            wanted |= matches(argv[i], name);
        }
    }
    return wanted || !any_wanted;
}

selection select_tests(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    selection s = {.tests = allocate(count, sizeof *tests)};
    for (int i = 1; i < argc; i++) {
        s.tuned |= strcmp(argv[i], "tuned") == 0;
        s.portable |= strcmp(argv[i], "portable") == 0;
        if (!is_path(argv[i]) && !matches_any(argv[i], tests, count)) {
            print_error("no test matches \"%s\"\n", argv[i]);
            return s;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_selected(argc, argv, tests[i].name)) {
            s.tests[s.count++] = tests[i];
        }
    }
    if (s.count == 0) {
        print_error("the arguments leave out every test\n");
    }
    return s;
}
