// The cases of work_groups.c, which defines the one to run. An invocation has one item, or one quad.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Items { ITEM items[]; };
layout(std430, binding = 1) writeonly buffer Results { ITEM results[]; };
layout(std430, binding = 2) buffer Counter { uint counter; };

void main() {
    uint i = gpuprim_item();
    ITEM item = items[i];
#if defined(COPY)
    results[i] = item;
#elif defined(EXCLUSIVE_SUM)
    uint total;
    results[i] = group_exclusive_sum(item, total);
#elif defined(SUM_OF_QUADS)
    uvec4 before = uvec4(0u, item.x, item.x + item.y, item.x + item.y + item.z);
    uint total;
    results[i] = before + group_exclusive_sum(before.w + item.w, total);
#elif defined(SORT)
    uint place = gl_LocalInvocationIndex;
    group_sort(item, place);
    results[i] = place;
#elif defined(APPEND)
    uint slot = group_append(counter, item & 1u);
    if ((item & 1u) != 0u) results[slot] = i;
#else
    if ((item & 1u) != 0u) results[atomicAdd(counter, 1u)] = i;
#endif
}
