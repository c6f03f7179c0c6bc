// Restores inputs, and measures the copy rate. GL's own buffer copy is many times slower.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer source_block { uvec4 source[]; };
layout(std430, binding = 1) writeonly buffer target_block { uvec4 target[]; };

void main() {
    if (gpuprim_item() < gpuprim_item_count()) {
        target[gpuprim_item()] = source[gpuprim_item()];
    }
}
