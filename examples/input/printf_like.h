/* PRINTF_LIKE(N) has the compiler check calls against the format in parameter N. */
#ifndef GPUPRIM_INPUT_PRINTF_LIKE_H
#define GPUPRIM_INPUT_PRINTF_LIKE_H

#include <stdio.h>

#if defined(__MINGW_PRINTF_FORMAT)
#define PRINTF_LIKE(n) __attribute__((format(__MINGW_PRINTF_FORMAT, n, n + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(n) __attribute__((format(printf, n, n + 1)))
#else
#define PRINTF_LIKE(n)
#endif

#endif
