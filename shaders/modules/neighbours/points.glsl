// What the grid and the point tree share: sorted points, and the state of a search among them.
//
// Each structure adds a cursor, which hands out the ranges of slots that may hold a point within the
// search's bound. The walks and the k-nearest search are written once, and work with either cursor.

#include "modules/neighbours/points.h"
#include "modules/stored_rows.glsl"

// For lib/opaque.glsl: a header word that is 0. The mask keeps it small if a host bound the wrong buffer.
#ifndef GP_OPAQUE_ZERO
#define GP_OPAQUE_ZERO (gpm_impl_header(GP_HEADER_OPAQUE_ZERO) & 1u)
#endif
#include "lib/bits.glsl"
#include "lib/opaque.glsl"

// Only code that sets GP_WRAPS has any trace of periodic grids: small changes to these
// files, even ones that should fold away, can slow NVIDIA's kernels by several percent.
#ifndef GP_WRAPS
#define GP_WRAPS 0
#endif
#if GP_WRAPS
#include "modules/neighbours/period.glsl"
#else
#define gpm_impl_wrap(position) (position)
#endif

#define gpm_NONE 0xFFFFFFFFu
#define gpm_impl_INFINITY_BITS 0x7F800000u
#define gpm_UNLIMITED uintBitsToFloat(gpm_impl_INFINITY_BITS)

uint gpm_work_budget = GP_DEFAULT_WORK_BUDGET;

// Whether the buffer is the module's kind of structure. The library's kernels know that it is.
bool gpm_impl_is_bound() {
#ifdef gpm_impl_TAG
    return gpm_impl_header(GP_HEADER_TAG) == gpm_impl_TAG;
#else
    return true;
#endif
}

uint gpm_point_count() {
    return gpm_impl_is_bound() ? gpm_impl_header(GP_HEADER_FINITE_COUNT) : 0u;
}

uvec4 gpm_impl_record(uint slot) {
    return gpm_impl_row(uint(GP_HEADER_WORDS / 4) + slot);
}

vec3 gpm_point(uint slot) {
    return uintBitsToFloat(gpm_impl_record(slot).xyz);
}

uint gpm_index(uint slot) {
    return gpm_impl_record(slot).w;
}

// The first quad of the table: a grid's cell starts, or a tree's nodes.
uint gpm_impl_table() {
    return gpm_impl_header(GP_HEADER_TABLE_QUAD);
}

// Tests the bits, since a compiler may assume that there is no NaN.
bool gpm_impl_finite(vec3 position) {
    uvec3 magnitude = floatBitsToUint(position) & 0x7FFFFFFFu;
    return max(magnitude.x, max(magnitude.y, magnitude.z)) < gpm_impl_INFINITY_BITS;
}

// A key is the bits of a squared length, which sort as the length does, even if it overflows. Points and
// boxes are rounded by this same code, so a box's key is a true lower bound for the points inside.
uint gpm_impl_key(vec3 delta) {
    precise float length2 = delta.x * delta.x + delta.y * delta.y + delta.z * delta.z;
    return floatBitsToUint(length2);
}

struct gpm_impl_search {
    vec3 position; // wrapped
#if GP_WRAPS
    vec3 shift; // from there to the image that is being searched from
#endif
    uint bound; // only keys below it are wanted; it never grows
    uint slot;  // the rest of the current range
    uint end;
    int work;   // what is left of the budget
    bool ended; // the cursor has no more ranges
};

gpm_impl_search gpm_impl_begin(vec3 position, float radius) {
    uint bits = floatBitsToUint(radius);
    bool reaches = bits <= gpm_impl_INFINITY_BITS || bits == 0x80000000u;
    bool possible = reaches && gpm_impl_finite(position) && gpm_point_count() != 0u;
    uint bound = possible ? floatBitsToUint(radius * radius) + 1u : 0u;
    int work = int(min(gpm_work_budget, 0x7FFFFFFFu));
#if GP_WRAPS
    return gpm_impl_search(gpm_impl_wrap(position), vec3(0.0), bound, 0u, 0u, work, !possible);
#else
    return gpm_impl_search(position, bound, 0u, 0u, work, !possible);
#endif
}

// The shift comes last, so that two points get exactly opposite differences from each other.
#if GP_WRAPS
vec3 gpm_impl_delta(gpm_impl_search search, vec3 point) {
    precise vec3 delta = (point - search.position) - search.shift;
    return delta;
}
#else
#define gpm_impl_delta(search, point) ((point) - search.position)
#endif

// Whether the cursor should take another step towards a range. If so, charges it to the work budget.
bool gpm_impl_keep_looking(inout gpm_impl_search search) {
    bool look = search.slot >= search.end && search.work > 0 && !search.ended;
    search.work -= look ? 1 : 0;
    return look;
}

// Makes a range of slots current and charges it to the work budget, cutting it short if that runs out.
// A kernel that will start such a query again takes none of the range.
void gpm_impl_take(inout gpm_impl_search search, uint first, uint end) {
    search.work -= int(end - first);
    search.slot = first;
    search.end = end - uint(max(-search.work, 0));
#ifdef gpm_impl_STARTS_AGAIN
    search.end = search.work < 0 && gpm_impl_STARTS_AGAIN ? first : search.end;
#endif
}

// Whether a finished search's result can be trusted: no loop was cut, and the right buffer is bound.
bool gpm_impl_is_sound() {
    return gp_loops_are_whole() && gpm_impl_is_bound();
}
