// EACH_ROW(statement) repeats the statement with `row` from 0 to ROW_COUNT - 1, which is below 48.
// It is written out because NVIDIA's compiler leaves long loops rolled, which moves the arrays that
// they index from registers to memory.

#define GP_TIMES_1(s) { s; } row++;
#define GP_TIMES_2(s) GP_TIMES_1(s) GP_TIMES_1(s)
#define GP_TIMES_4(s) GP_TIMES_2(s) GP_TIMES_2(s)
#define GP_TIMES_8(s) GP_TIMES_4(s) GP_TIMES_4(s)
#define GP_TIMES_16(s) GP_TIMES_8(s) GP_TIMES_8(s)

#if ROW_COUNT % 4 == 0
#define GP_ONES(s)
#elif ROW_COUNT % 4 == 1
#define GP_ONES(s) GP_TIMES_1(s)
#elif ROW_COUNT % 4 == 2
#define GP_ONES(s) GP_TIMES_2(s)
#else
#define GP_ONES(s) GP_TIMES_2(s) GP_TIMES_1(s)
#endif

#if ROW_COUNT / 4 % 4 == 0
#define GP_FOURS(s)
#elif ROW_COUNT / 4 % 4 == 1
#define GP_FOURS(s) GP_TIMES_4(s)
#elif ROW_COUNT / 4 % 4 == 2
#define GP_FOURS(s) GP_TIMES_8(s)
#else
#define GP_FOURS(s) GP_TIMES_8(s) GP_TIMES_4(s)
#endif

#if ROW_COUNT / 16 == 0
#define GP_SIXTEENS(s)
#elif ROW_COUNT / 16 == 1
#define GP_SIXTEENS(s) GP_TIMES_16(s)
#else
#define GP_SIXTEENS(s) GP_TIMES_16(s) GP_TIMES_16(s)
#endif

#if GP_LOOP_LIMIT
// llvmpipe compiles a loop several times faster, given a bound that keeps it from unrolling it.
#define EACH_ROW(s) for (uint row = 0u; row < uint(ROW_COUNT) + gp_hidden_zero(); row++) { s; }
#else
#define EACH_ROW(s) { uint row = 0u; GP_ONES(s) GP_FOURS(s) GP_SIXTEENS(s) }
#endif
