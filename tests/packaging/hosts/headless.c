/* A program with no GL code of its own. */
#include "workload.h"

#include <gpuprim/headless.h>

#include <stdio.h>

int main(void) {
    gpuprim_message message;
    gpuprim_headless *headless;
    if (gpuprim_headless_create(&(gpuprim_headless_desc){.out_message = &message}, &headless) !=
        GPUPRIM_OK) {
        fprintf(stderr, "%s\n", message.text);
        return 1;
    }
    bool ok = workload_run(gpuprim_headless_get_proc_address, NULL, 1);
    gpuprim_headless_destroy(headless);
    return ok ? 0 : 1;
}
