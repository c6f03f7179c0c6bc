// The zeroed words of a breadth-first search, for C and GLSL: a flag for broken input, then three
// frontiers. A round reads one, adds to the next and clears the third, so no dispatch is spent on
// bookkeeping.

#define STATE_BROKEN 0u
#define STATE_FRONTIERS 1u
#define STATE_WORDS (STATE_FRONTIERS + 3u * FRONTIER_WORDS)

// The words of a frontier.
#define DEPTH 0u
#define FIRST 1u // where its ordinary vertices start in the queue
#define COUNT 2u
#define FIRST_HUB 3u // where its hubs start, counted from the queue's back
#define HUB_COUNT 4u
#define EDGE_COUNT 5u // the sum of its degrees, including the hubs'
#define FRONTIER_WORDS 6u
