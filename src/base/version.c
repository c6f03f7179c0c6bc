#include "base/version.h"

#include "base/arithmetic.h"

uint32_t gpuprim_version(void) {
    return GPUPRIM_VERSION;
}

static size_t end_in(uint32_t version, gp_sizes sizes) {
    return version < GP_VERSION_0_2 ? sizes.end_in_0_1 : sizes.today;
}

static size_t stride_in(uint32_t version, gp_sizes sizes) {
    return (size_t)gp_round_up(end_in(version, sizes), sizes.alignment);
}

void gp_read_struct(uint32_t version, gp_sizes sizes, const void *array, size_t index,
                    void *out_struct) {
    memset(out_struct, 0, sizes.today);
    memcpy(out_struct, (const char *)array + index * stride_in(version, sizes),
           end_in(version, sizes));
}

void gp_write_struct(uint32_t version, gp_sizes sizes, const void *from, void *out_array,
                     size_t index) {
    memmove((char *)out_array + index * stride_in(version, sizes), from, end_in(version, sizes));
}
