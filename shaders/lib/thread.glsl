// An invocation's place in its work group, and how it waits for the others.

#define GP_THREAD gl_LocalInvocationIndex

// Waits for the work group and makes its writes to shared memory visible. barrier() does both, as
// GLSL 4.60 spells out; memoryBarrierShared() would also make NVIDIA wait for global accesses.
#define GP_BARRIER() barrier()
