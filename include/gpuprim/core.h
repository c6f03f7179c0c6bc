/* The context, views and counts, errors and faults, timings, and buffer helpers.
 *
 * These rules hold for every function of the library unless its comment says otherwise:
 *
 * - Descriptors. A field that is zero takes its default. Fields named out_* are outputs. The
 *   library reads a descriptor during the call and does not keep it. Later versions add fields at
 *   the end, so start each descriptor from zeros.
 * - Errors. A call that fails returns a status, sets gpuprim_error_message, and changes none of
 *   your data.
 * - Blocking. No call waits for the GPU unless its comment says "Blocks".
 * - Barriers. You need no glMemoryBarrier, before a call or after it.
 * - Faults. Any call that takes a gpuprim_count can set GPUPRIM_FAULT_COUNT_CLAMPED. Any call that
 *   runs a kernel can set GPUPRIM_FAULT_LOOP_CUT or GPUPRIM_FAULT_SUBGROUP_WIDTH. Any call that
 *   uses a BVH or a ray tree can set GPUPRIM_FAULT_MEMORY_LOST. A function's comment lists its
 *   other faults.
 * - Threads. A gpuprim_context, and every object made from it, belongs to the GL context that was
 *   current at its creation. Call it from one thread at a time, with that GL context current.
 *   Two gpuprim_contexts share nothing.
 * - The GL context. A call gives GPUPRIM_ERROR_STATE if that GL context is not current, if it was
 *   lost in a GPU reset, or if the call comes from a GL debug callback during another call. If you
 *   destroy an object while the GL context is not current, the next call made with it current frees
 *   the object.
 *
 * In all the headers, a "uint" or a "word" is 32 bits in a GL buffer. A "structure" is a grid, a
 * point tree, a BVH or a ray tree. "Scratch" is the GPU memory that a context keeps for temporary
 * data. A range "from a up to b" includes a and excludes b. */
#ifndef GPUPRIM_CORE_H
#define GPUPRIM_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPUPRIM_VERSION_MAJOR 0
#define GPUPRIM_VERSION_MINOR 3
#define GPUPRIM_VERSION_PATCH 0

/* The version of these headers. */
#define GPUPRIM_VERSION                                                                            \
    ((GPUPRIM_VERSION_MAJOR << 16) | (GPUPRIM_VERSION_MINOR << 8) | GPUPRIM_VERSION_PATCH)

#if defined(_WIN32) && defined(GPUPRIM_EXPORTS)
#define GPUPRIM_API __declspec(dllexport)
#elif !defined(_WIN32) && defined(__GNUC__)
#define GPUPRIM_API __attribute__((visibility("default")))
#else
#define GPUPRIM_API
#endif

#if defined(__GNUC__) || defined(_MSC_VER)
#define GPUPRIM_IMPL_INLINE static __inline /* these compilers accept it in C89 too */
#else
#define GPUPRIM_IMPL_INLINE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library: major << 16 | minor << 8 | patch. Any thread may call this. */
GPUPRIM_API uint32_t gpuprim_version(void);

/* ---- Errors ---- */

#define GPUPRIM_STATUS_LIST(X)                                                                     \
    X(GPUPRIM_OK, "success")                                                                       \
    X(GPUPRIM_NOT_READY, "the GPU has not finished yet")                                           \
    X(GPUPRIM_ERROR_MISSING, "a required pointer or field is null or zero")                        \
    X(GPUPRIM_ERROR_VALUE, "a field has a value that the operation does not take")                 \
    X(GPUPRIM_ERROR_BUFFER, "a name is not a GL buffer")                                           \
    X(GPUPRIM_ERROR_MAPPED, "a buffer is mapped, and not persistently")                            \
    X(GPUPRIM_ERROR_RANGE, "a range runs past the end of its buffer")                              \
    X(GPUPRIM_ERROR_ALIGNMENT, "an offset, stride or size is not a multiple of 4")                 \
    X(GPUPRIM_ERROR_OVERLAP, "an output overlaps another view")                                    \
    X(GPUPRIM_ERROR_LIMIT, "a size is past the device's limits")                                   \
    X(GPUPRIM_ERROR_STATE, "an object or the GL context is not in a state that allows the call")   \
    X(GPUPRIM_ERROR_MEMORY, "out of host or GPU memory")                                           \
    X(GPUPRIM_ERROR_COMPILE, "a shader failed to compile or link")                                 \
    X(GPUPRIM_ERROR_UNSUPPORTED, "no GL context with what the call needs is current or available")

typedef enum gpuprim_status {
#define GPUPRIM_STATUS_ENUMERATOR(name, text) name,
    GPUPRIM_STATUS_LIST(GPUPRIM_STATUS_ENUMERATOR)
#undef GPUPRIM_STATUS_ENUMERATOR
} gpuprim_status;

typedef struct gpuprim_context gpuprim_context;

/* A fixed sentence that describes a status. Any thread may call this. */
GPUPRIM_API const char *gpuprim_status_text(gpuprim_status status);

/* Says why the most recent failed call failed, naming the field and the values; "" if no call has
 * failed. The text is valid until the next failure. */
GPUPRIM_API const char *gpuprim_error_message(const gpuprim_context *gp);

/* Receives the error message of a call that creates a context, since there is none yet to ask. */
typedef struct gpuprim_message {
    char text[512];
} gpuprim_message;

/* ---- Naming data ---- */

/* "No result", wherever an index is written. */
#define GPUPRIM_NONE 0xFFFFFFFFu

/* An array of items in a GL buffer. Offset and stride are in bytes, and may be any multiple of 4.
 * A stride of 0 means that the items are packed. A view whose buffer is 0 is absent. An output may
 * not overlap another view of the same call unless its comment allows it. Different fields of one
 * interleaved buffer do not count as overlapping. */
typedef struct gpuprim_view {
    uint32_t buffer;
    size_t offset;
    size_t stride;
} gpuprim_view;

/* A number of items. If `buffer` is 0, the number is `max`. Otherwise this is a "GPU count": the
 * number is the uint at byte `offset` of that buffer, clamped to `max`, which must not be 0. In
 * both cases the call's views must have room for `max` items, and items past the number are left
 * unchanged. */
typedef struct gpuprim_count {
    uint32_t max;
    uint32_t buffer;
    size_t offset;
} gpuprim_count;

/* ---- The context ---- */

typedef void (*gpuprim_proc)(void);
typedef gpuprim_proc (*gpuprim_get_proc_address)(const char *name);

/* The device's limits. Each view, and each structure, must fit in one storage block. In a
 * gpuprim_context_desc, a non-zero field makes that limit stricter than the device's.
 *
 * With a shared_size under 32,768, or on a device that allows under 256 invocations in a work
 * group, the library's kernels keep to the least that OpenGL ES 3.2 promises: 128 invocations and
 * 16,384 bytes. Your own kernels are held only to the device's limits on those two. */
typedef struct gpuprim_limits {
    size_t block_size;      /* bytes in a storage block: at least 65,536 */
    size_t block_alignment; /* of a storage binding's offset: a power of two, at most 256 */
    uint32_t shared_size;   /* bytes of shared memory in a work group: at least 16,384 */
    uint32_t group_count;   /* work groups along one axis of a dispatch: at least 16 */
} gpuprim_limits;

typedef struct gpuprim_context_desc {
    gpuprim_get_proc_address get_proc_address; /* required: glfwGetProcAddress, for example */
    bool portable;           /* use no extension, even where the tuned path would work */
    bool skip_state_restore; /* do not restore the program, or storage and indirect bindings */
    gpuprim_limits limits;
    bool test_fallbacks;          /* for tests: always run the slow fallbacks of fast algorithms */
    bool test_junk_scratch;       /* for tests: fill scratch with junk before every call */
    gpuprim_message *out_message; /* optional: why creation failed */
    bool no_sparse_buffers;       /* use ordinary buffers, even where sparse ones are faster */
} gpuprim_context_desc;

/* gpuprim_create, for bindings from other languages. `version` is the GPUPRIM_VERSION of the
 * headers whose structs the program uses. */
GPUPRIM_API gpuprim_status gpuprim_create_versioned(uint32_t version,
                                                    const gpuprim_context_desc *desc,
                                                    gpuprim_context **out_gp);

/* Blocks. Makes a context for the current GL context. On failure *out_gp is null.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED if no context of OpenGL 4.3 or OpenGL ES 3.2 is current; if the
 * loader lacks a GL function; if a work group cannot have 128 invocations, 8 storage blocks and
 * 16 KiB of shared memory; or if the library and these headers differ in their minor version. */
GPUPRIM_IMPL_INLINE gpuprim_status gpuprim_create(const gpuprim_context_desc *desc,
                                                  gpuprim_context **out_gp) {
    return gpuprim_create_versioned(GPUPRIM_VERSION, desc, out_gp);
}

/* Destroys the context, and any structures and kernels that it still has. Buffers from
 * gpuprim_buffer_create are yours, and are not deleted. Null is ignored.
 * Blocks only on NVIDIA, and only if it has a sparse buffer to free. */
GPUPRIM_API void gpuprim_destroy(gpuprim_context *gp);

typedef struct gpuprim_info {
    const char *renderer;   /* GL_RENDERER; valid as long as the context */
    const char *gl_version; /* GL_VERSION; likewise */
    bool tuned; /* true on the tuned path, which uses subgroups; false on the portable */
    uint32_t subgroup_size; /* 0 on the portable path */
    gpuprim_limits limits;  /* the limits in force */
    size_t scratch_size;    /* bytes of GPU memory held for temporary data */
    uint32_t program_count; /* kernel variants compiled so far */
    bool es;                /* the GL context is OpenGL ES */
} gpuprim_info;

GPUPRIM_API gpuprim_status gpuprim_get_info(const gpuprim_context *gp, gpuprim_info *out_info);

/* In prepare mode, an operation checks its arguments, compiles its kernels and reserves its
 * memory, but does no work. When you later make the same call, with the same or a smaller count,
 * it compiles and allocates nothing. Buffer helpers and object creation work as usual. */
GPUPRIM_API gpuprim_status gpuprim_set_prepare_mode(gpuprim_context *gp, bool enabled);

/* Like prepare mode, but an operation returns without waiting for the compiler, and
 * gpuprim_prepare_poll finishes its kernels. A later call that needs an unfinished kernel waits for
 * it. Memory is still reserved during the operation, and gpuprim_kernel_create still waits. Passing
 * false to this function or to gpuprim_set_prepare_mode ends whichever mode is on. */
GPUPRIM_API gpuprim_status gpuprim_set_background_prepare_mode(gpuprim_context *gp, bool enabled);

/* Goes on compiling the kernels of background prepare mode, and gives the number that are left.
 * Call it once a frame, in any mode, until that is 0. It returns after about 5 ms, but never in the
 * middle of a kernel. If the driver has no compiler threads, it compiles one kernel per call.
 * Errors: GPUPRIM_ERROR_COMPILE, once for each kernel that fails. */
GPUPRIM_API gpuprim_status gpuprim_prepare_poll(gpuprim_context *gp, uint32_t *out_kernels_left);

/* Frees scratch, and the staging memory that no upload or download is using. Later calls allocate
 * what they need again.
 * Blocks only on NVIDIA, and only if a gather or a search has copied an input of 160 MiB or
 * more. */
GPUPRIM_API gpuprim_status gpuprim_scratch_release(gpuprim_context *gp);

/* ---- Faults: problems that only the GPU can see. Bits stay set until you clear them. ---- */

typedef enum gpuprim_fault {
    GPUPRIM_FAULT_COUNT_CLAMPED = 1, /* a count on the GPU was above its max */
    GPUPRIM_FAULT_OUTPUT_FULL = 2,   /* results were dropped for lack of room */
    GPUPRIM_FAULT_INDEX_RANGE = 4,   /* an index in the input was out of range */
    GPUPRIM_FAULT_WORK_BUDGET = 8,   /* a query stopped at its work budget and is incomplete */
    GPUPRIM_FAULT_LOOP_CUT = 16,     /* the driver ended a loop early; results may be wrong */
    /* A kernel ran with different subgroups from those that gpuprim_create had measured. While this
     * bit is set, the library's kernels do not run. */
    GPUPRIM_FAULT_SUBGROUP_WIDTH = 32,
    GPUPRIM_FAULT_COUNT_CHANGED = 64, /* a BVH's refit and its build had different counts */
    /* The driver took away the memory of a BVH or a ray tree of more than 128 MiB, so queries find
     * nothing in it. Build the BVH again, or create the tree again. Once you have read or polled
     * this fault, the library uses ordinary buffers, which do not lose their memory. */
    GPUPRIM_FAULT_MEMORY_LOST = 128
} gpuprim_fault;

/* Blocks. Gives the faults of all calls so far. */
GPUPRIM_API gpuprim_status gpuprim_faults_read(gpuprim_context *gp, uint32_t *out_faults);

/* Gives the faults that have already reached the CPU, and requests newer ones. If you call it once
 * a frame, a fault shows a frame or two after the call that set it. */
GPUPRIM_API gpuprim_status gpuprim_faults_poll(gpuprim_context *gp, uint32_t *out_faults);

GPUPRIM_API gpuprim_status gpuprim_faults_clear(gpuprim_context *gp);

/* A fixed sentence that describes the lowest bit set in `faults`. Any thread may call this. */
GPUPRIM_API const char *gpuprim_fault_text(uint32_t faults);

/* ---- GPU time per pass ---- */

typedef struct gpuprim_timing {
    char name[48];       /* such as "sort.scatter", or the name of one of your kernels */
    uint32_t runs;       /* how often the pass ran */
    double milliseconds; /* the total of those runs */
} gpuprim_timing;

/* While enabled, each pass is timed with GL timestamps, which slows short passes a little.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED if the driver has no timestamps, as on some ES devices. */
GPUPRIM_API gpuprim_status gpuprim_set_timing(gpuprim_context *gp, bool enabled);

/* Blocks. Gives the times gathered since the last read or poll: one entry per name, in the order in
 * which the passes first ran. The array is valid until the next call on the context. */
GPUPRIM_API gpuprim_status gpuprim_timings_read(gpuprim_context *gp,
                                                const gpuprim_timing **out_timings,
                                                uint32_t *out_count);

/* Like gpuprim_timings_read, but does not wait. It gives the passes that have finished, and leaves
 * the others for a later call. */
GPUPRIM_API gpuprim_status gpuprim_timings_poll(gpuprim_context *gp,
                                                const gpuprim_timing **out_timings,
                                                uint32_t *out_count);

/* ---- Buffers, for programs with no GL code of their own ---- */

typedef struct gpuprim_buffer_desc {
    size_t size;      /* bytes */
    const void *data; /* `size` bytes, or null for zeros */
    const char *name; /* optional: shown by GL debuggers */
} gpuprim_buffer_desc;

/* Makes an ordinary GL buffer, which you may bind or map like any other. */
GPUPRIM_API gpuprim_status gpuprim_buffer_create(gpuprim_context *gp,
                                                 const gpuprim_buffer_desc *desc,
                                                 uint32_t *out_buffer);

/* 0 is ignored. A buffer that belongs to the library is refused, with an error message. */
GPUPRIM_API void gpuprim_buffer_destroy(gpuprim_context *gp, uint32_t buffer);

typedef struct gpuprim_upload_desc {
    uint32_t buffer; /* any GL buffer, immutable ones included */
    size_t offset;   /* bytes; no alignment needed */
    size_t size;
    const void *data;
} gpuprim_upload_desc;

GPUPRIM_API gpuprim_status gpuprim_buffer_upload(gpuprim_context *gp,
                                                 const gpuprim_upload_desc *desc);

typedef struct gpuprim_download_desc {
    uint32_t buffer;
    size_t offset; /* bytes; no alignment needed */
    size_t size;
    void *out_data; /* `size` bytes; gpuprim_buffer_download_request ignores it */
} gpuprim_download_desc;

/* Blocks. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download(gpuprim_context *gp,
                                                   const gpuprim_download_desc *desc);

/* Identifies a download that has been requested and not yet collected. Never 0. */
typedef uint64_t gpuprim_ticket;

/* Starts a download without waiting for it. It takes a snapshot of the range as the earlier GL
 * commands leave it, and flushes those commands. Any number of downloads may be pending. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download_request(gpuprim_context *gp,
                                                           const gpuprim_download_desc *desc,
                                                           gpuprim_ticket *out_ticket);

/* If the snapshot has arrived, copies it to out_data, which must hold the requested size, and ends
 * the ticket. Otherwise returns GPUPRIM_NOT_READY and changes nothing. A null out_data cancels the
 * download and ends the ticket at once.
 * Errors: GPUPRIM_ERROR_VALUE if the ticket is not that of a pending download. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download_collect(gpuprim_context *gp,
                                                           gpuprim_ticket ticket, void *out_data);

#ifdef __cplusplus
}
#endif

#endif
