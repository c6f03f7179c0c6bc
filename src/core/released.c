/* The symbol that stands for gpuprim_create in each release's headers. In today's the name is an
 * inline function, so that one goes by another here. */
#define gpuprim_create gpuprim_create_inline
#include "base/version.h"
#undef gpuprim_create

GPUPRIM_API gpuprim_status gpuprim_create(const gpuprim_context_desc *desc,
                                          gpuprim_context **out_gp) {
    return gpuprim_create_versioned(GP_VERSION_0_1, desc, out_gp);
}

GPUPRIM_API gpuprim_status gpuprim_create_0_2(const gpuprim_context_desc *desc,
                                              gpuprim_context **out_gp) {
    return gpuprim_create_versioned(GP_VERSION_0_2, desc, out_gp);
}
