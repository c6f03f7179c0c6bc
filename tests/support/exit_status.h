#ifndef GPUPRIM_TESTS_EXIT_STATUS_H
#define GPUPRIM_TESTS_EXIT_STATUS_H

enum {
    EXIT_USAGE = 2,
    EXIT_SKIPPED = 77 /* nothing could be tested here; ctest shows the entry as skipped */
};

#endif
