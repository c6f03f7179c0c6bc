// What the histogram's C and kernel agree on.

#define HISTOGRAM_SHARED_WORDS 4096u
