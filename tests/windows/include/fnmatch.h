/* See ../posix.c. */
#ifndef GPUPRIM_TESTS_FNMATCH_H
#define GPUPRIM_TESTS_FNMATCH_H

int fnmatch(const char *pattern, const char *name, int flags);

#endif
