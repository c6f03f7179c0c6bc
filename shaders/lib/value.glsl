// What the scans of team/, group/ and device/ combine: a gp_value, which is a uint or a vector of
// them. They add uints, unless a kernel first defines GP_VALUE_WORDS, GP_IDENTITY and
// GP_COMBINE(earlier, later). The operator must be associative, but need not be commutative.

#ifndef GP_COMBINE
#define GP_COMBINE(a, b) ((a) + (b))
#define GP_IDENTITY 0u
#endif

#ifndef GP_VALUE_WORDS
#define GP_VALUE_WORDS 1
#endif

#if GP_VALUE_WORDS == 1
#define gp_value uint
#define gp_word(value, w) (value)
#else
#if GP_VALUE_WORDS == 2
#define gp_value uvec2
#else
#define gp_value uvec3
#endif
#define gp_word(value, w) (value)[w]
#endif

#define GP_EACH_WORD(w) for (uint w = 0u; w < uint(GP_VALUE_WORDS); w++)
