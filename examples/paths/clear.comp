// Rubs out the last frame's routes.

layout(local_size_x = 128) in;

layout(std430, binding = 0) writeonly buffer Routes { uint routes[]; };

void main() {
    if (gpuprim_item() < gpuprim_item_count()) {
        routes[gpuprim_item()] = 0u;
    }
}
