// Joins the boxes of a work group's invocations, in shared memory.

#include "geometry/box.glsl"

shared uint thread_boxes[6u * THREADS];

void store_box(uint thread, Box box) {
    thread_boxes[thread] = box.not_low.x;
    thread_boxes[thread + THREADS] = box.not_low.y;
    thread_boxes[thread + 2u * THREADS] = box.not_low.z;
    thread_boxes[thread + 3u * THREADS] = box.high.x;
    thread_boxes[thread + 4u * THREADS] = box.high.y;
    thread_boxes[thread + 5u * THREADS] = box.high.z;
}

uint box_word(uint thread, uint word) {
    return thread_boxes[thread + word * THREADS];
}

Box load_box(uint thread) {
    return Box(uvec3(box_word(thread, 0u), box_word(thread, 1u), box_word(thread, 2u)),
               uvec3(box_word(thread, 3u), box_word(thread, 4u), box_word(thread, 5u)));
}

// Boxes of aligned runs of `run` threads become boxes of runs twice as long.
void join_runs(uint run) {
    if ((GP_THREAD & (2u * run - 1u)) == 0u) {
        store_box(GP_THREAD, join(load_box(GP_THREAD), load_box(GP_THREAD + run)));
    }
    GP_BARRIER();
}

// Leaves the box of each aligned run of `run` threads, a power of two, at its first thread.
void join_boxes(Box own, uint run) {
    store_box(GP_THREAD, own);
    GP_BARRIER();
    for (uint joined = 1u; joined < run; joined *= 2u) {
        join_runs(joined);
    }
}
