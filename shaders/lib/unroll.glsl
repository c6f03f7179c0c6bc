// GP_UNROLL(i, statement) writes the statement out with a constant `i` from 0 to GP_UNROLL_COUNT - 1.
// Define that count, below 48, before including this. NVIDIA's compiler leaves long loops rolled,
// which moves the arrays that they index from registers to memory.

#define GP_TIMES_1(i, at, s) { const uint i = uint(at); s; }
#define GP_TIMES_2(i, at, s) GP_TIMES_1(i, at, s) GP_TIMES_1(i, at + 1, s)
#define GP_TIMES_4(i, at, s) GP_TIMES_2(i, at, s) GP_TIMES_2(i, at + 2, s)
#define GP_TIMES_8(i, at, s) GP_TIMES_4(i, at, s) GP_TIMES_4(i, at + 4, s)
#define GP_TIMES_16(i, at, s) GP_TIMES_8(i, at, s) GP_TIMES_8(i, at + 8, s)

#if GP_UNROLL_COUNT / 16 == 0
#define GP_SIXTEENS(i, s)
#elif GP_UNROLL_COUNT / 16 == 1
#define GP_SIXTEENS(i, s) GP_TIMES_16(i, 0, s)
#else
#define GP_SIXTEENS(i, s) GP_TIMES_16(i, 0, s) GP_TIMES_16(i, 16, s)
#endif

#if GP_UNROLL_COUNT / 4 % 4 == 0
#define GP_FOURS(i, at, s)
#elif GP_UNROLL_COUNT / 4 % 4 == 1
#define GP_FOURS(i, at, s) GP_TIMES_4(i, at, s)
#elif GP_UNROLL_COUNT / 4 % 4 == 2
#define GP_FOURS(i, at, s) GP_TIMES_8(i, at, s)
#else
#define GP_FOURS(i, at, s) GP_TIMES_8(i, at, s) GP_TIMES_4(i, at + 8, s)
#endif

#if GP_UNROLL_COUNT % 4 == 0
#define GP_ONES(i, at, s)
#elif GP_UNROLL_COUNT % 4 == 1
#define GP_ONES(i, at, s) GP_TIMES_1(i, at, s)
#elif GP_UNROLL_COUNT % 4 == 2
#define GP_ONES(i, at, s) GP_TIMES_2(i, at, s)
#else
#define GP_ONES(i, at, s) GP_TIMES_2(i, at, s) GP_TIMES_1(i, at + 2, s)
#endif

#define GP_UNROLL(i, s)                                                                            \
    { GP_SIXTEENS(i, s) GP_FOURS(i, GP_UNROLL_COUNT / 16 * 16, s)                                  \
      GP_ONES(i, GP_UNROLL_COUNT / 4 * 4, s) }
