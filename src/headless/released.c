/* The symbol that stands for gpuprim_headless_create in each release, as in core/released.c. */
#define gpuprim_headless_create gpuprim_headless_create_inline
#include "gpuprim/headless.h"
#undef gpuprim_headless_create

GPUPRIM_API gpuprim_status gpuprim_headless_create(const gpuprim_headless_desc *desc,
                                                   gpuprim_headless **out_headless) {
    return gpuprim_headless_create_versioned(0x000100, desc, out_headless);
}

GPUPRIM_API gpuprim_status gpuprim_headless_create_0_2(const gpuprim_headless_desc *desc,
                                                       gpuprim_headless **out_headless) {
    return gpuprim_headless_create_versioned(0x000200, desc, out_headless);
}
