// The cases of work_groups.c, which defines the one to run. Each invocation has one item.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Items { uint items[]; };
layout(std430, binding = 1) writeonly buffer Results { uint results[]; };
layout(std430, binding = 2) buffer Counter { uint counter; };

void main() {
    uint i = gpuprim_item(), item = items[i];
#if defined(COPY)
    results[i] = item;
#elif defined(EXCLUSIVE_SUM)
    uint total;
    results[i] = group_exclusive_sum(item, total);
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
