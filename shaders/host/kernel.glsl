// What a host's kernel gains: see gpuprim/dispatch.h.
#include "host/args.h"

uniform uvec2 gpuprim_args[GP_HOST_ARG_PAIRS];

// A uniform block, since all the storage bindings are the host's.
layout(std140) uniform gpuprim_count_block { uint gpuprim_gpu_count; };

#define GPUPRIM_PARAMS layout(std140) uniform gpuprim_params_block
#define GPUPRIM_NONE 0xFFFFFFFFu

uint gpuprim_item();

uint gpuprim_item_count() {
    return gpuprim_args[GP_HOST_ARG_COUNT].y != 0u ? gpuprim_gpu_count
                                                   : gpuprim_args[GP_HOST_ARG_COUNT].x;
}

uint gpuprim_word(uint binding, uint item) {
    return gpuprim_args[uint(GP_HOST_ARG_VIEWS) + binding].x +
           item * gpuprim_args[uint(GP_HOST_ARG_VIEWS) + binding].y;
}

#define main gpuprim_host_main
