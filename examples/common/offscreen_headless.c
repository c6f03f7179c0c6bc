#include "check.h"
#include "offscreen.h"

#include <gpuprim/headless.h>

demo_offscreen demo_offscreen_create(const char *device, bool es) {
    gpuprim_message message = {""};
    gpuprim_headless *headless = NULL;
    const gpuprim_headless_desc desc = {.device = device, .out_message = &message, .es = es};
    if (gpuprim_headless_create(&desc, &headless) != GPUPRIM_OK) {
        demo_fail("%s", message.text);
    }
    return (demo_offscreen){headless, gpuprim_headless_get_proc_address};
}

void demo_offscreen_destroy(demo_offscreen offscreen) {
    gpuprim_headless_destroy(offscreen.context);
}
