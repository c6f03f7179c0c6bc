// What a host's kernel gains: see gpuprim/dispatch.h.

// [0] is the count's max and whether the count is on the GPU; [1 + b] is the first word and the
// stride in words of binding b.
uniform uvec2 gpuprim_args[9];

// A uniform block, since all the storage bindings are the host's.
layout(std140) uniform gpuprim_count_block { uint gpuprim_gpu_count; };

#define GPUPRIM_PARAMS layout(std140) uniform gpuprim_params_block
#define GPUPRIM_NONE 0xFFFFFFFFu

uint gpuprim_item();

uint gpuprim_item_count() {
    return gpuprim_args[0].y != 0u ? gpuprim_gpu_count : gpuprim_args[0].x;
}

uint gpuprim_word(uint binding, uint item) {
    return gpuprim_args[1u + binding].x + item * gpuprim_args[1u + binding].y;
}

#define main gpuprim_host_main
