/* The context, views and counts, errors and faults, timings, and buffer helpers.
 *
 * These rules hold for every function of the library unless its comment says otherwise:
 *
 * - Descriptors. A zero field means the default. Fields named out_* are written. A descriptor is
 *   read during the call and not kept. Later versions add fields at its end, so start from zeros.
 * - Errors. A call that fails returns a status, leaves a gpuprim_error_message, and has changed
 *   none of the caller's data.
 * - Blocking. No call waits for the GPU unless its comment says "Blocks".
 * - Barriers. The host needs none, before a call or after it.
 * - Faults. Any call that takes a gpuprim_count can set GPUPRIM_FAULT_COUNT_CLAMPED. Any that runs
 *   a kernel can set GPUPRIM_FAULT_LOOP_CUT or GPUPRIM_FAULT_SUBGROUP_WIDTH, and any that uses a
 *   BVH or a ray tree GPUPRIM_FAULT_MEMORY_LOST. Comments list the others.
 * - Threads. A gpuprim_context, and every object made from it, belongs to the GL context that was
 *   current at its creation. Call it from one thread at a time, with that GL context current.
 *   Two gpuprim_contexts share nothing.
 * - The GL context. A call gives GPUPRIM_ERROR_STATE if that context is not current, if it was lost
 *   in a GPU reset, or if the call comes from a debug callback inside another. What is destroyed
 *   while that context is not current is freed by the next call in which it is. */
#ifndef GPUPRIM_CORE_H
#define GPUPRIM_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPUPRIM_VERSION_MAJOR 0
#define GPUPRIM_VERSION_MINOR 3
#define GPUPRIM_VERSION_PATCH 0

/* Of these headers. */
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
#define GPUPRIM_IMPL_INLINE static __inline /* which their C89 has too */
#else
#define GPUPRIM_IMPL_INLINE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library: major << 16 | minor << 8 | patch. Any thread. */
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

/* A fixed sentence for a status. Any thread. */
GPUPRIM_API const char *gpuprim_status_text(gpuprim_status status);

/* Why the most recent failing call failed, with the field's name and the numbers; "" if none has.
 * The text lasts until the next failure. */
GPUPRIM_API const char *gpuprim_error_message(const gpuprim_context *gp);

/* Takes the message of a call that has no context to leave it in. */
typedef struct gpuprim_message {
    char text[512];
} gpuprim_message;

/* ---- Naming data ---- */

/* "No result", wherever an index is written. */
#define GPUPRIM_NONE 0xFFFFFFFFu

/* Items in a GL buffer. Offset and stride are bytes, any multiple of 4; stride 0 means packed.
 * A view whose buffer is 0 is absent. An output may not overlap another view of the same call,
 * though fields interleaved in one buffer are fine. */
typedef struct gpuprim_view {
    uint32_t buffer;
    size_t offset;
    size_t stride;
} gpuprim_view;

/* `max` items or, when `buffer` is set, as many as the uint at byte `offset` of it says, clamped to
 * `max`, which must then not be 0. Views must hold `max` items. Those past the count are left
 * alone. */
typedef struct gpuprim_count {
    uint32_t max;
    uint32_t buffer;
    size_t offset;
} gpuprim_count;

/* ---- The context ---- */

typedef void (*gpuprim_proc)(void);
typedef gpuprim_proc (*gpuprim_get_proc_address)(const char *name);

/* In a gpuprim_context_desc, a non-zero field makes that limit stricter than the device's. */
typedef struct gpuprim_limits {
    size_t block_size;      /* most bytes that one view, or one structure, may span */
    size_t block_alignment; /* of a storage binding's offset: a power of two, at most 256 */
    uint32_t shared_size;   /* bytes of shared memory in a work group: at least 32,768 */
    uint32_t group_count;   /* work groups along one axis of a dispatch: at least 16 */
} gpuprim_limits;

typedef struct gpuprim_context_desc {
    gpuprim_get_proc_address get_proc_address; /* required: glfwGetProcAddress, for one */
    bool portable;           /* use no extension, even where the tuned path would work */
    bool skip_state_restore; /* leave the program, and storage and indirect bindings, changed */
    gpuprim_limits limits;
    bool test_fallbacks;          /* always take the slow route that guards a fast guess or wait */
    bool test_junk_scratch;       /* fill scratch with junk before every call */
    gpuprim_message *out_message; /* optional: why creation failed */
    bool no_sparse_buffers;       /* use ordinary buffers, even where sparse ones are faster */
} gpuprim_context_desc;

/* gpuprim_create, for bindings from other languages. `version` is the GPUPRIM_VERSION of the
 * headers whose structs the program uses. */
GPUPRIM_API gpuprim_status gpuprim_create_versioned(uint32_t version,
                                                    const gpuprim_context_desc *desc,
                                                    gpuprim_context **out_gp);

/* Blocks. Makes a context for the current GL context. On failure *out_gp is null.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED without a current context of OpenGL 4.3 or OpenGL ES 3.2; on a
 * device with less than 256 invocations, 8 storage blocks or 32 KiB of shared memory for a work
 * group; or if the library is of another minor version than these headers. */
GPUPRIM_IMPL_INLINE gpuprim_status gpuprim_create(const gpuprim_context_desc *desc,
                                                  gpuprim_context **out_gp) {
    return gpuprim_create_versioned(GPUPRIM_VERSION, desc, out_gp);
}

/* Also destroys the structures and kernels that are left. Buffers from gpuprim_buffer_create are
 * the host's, and stay. Blocks, on NVIDIA, only to free a sparse buffer. Null is ignored. */
GPUPRIM_API void gpuprim_destroy(gpuprim_context *gp);

typedef struct gpuprim_info {
    const char *renderer;   /* GL_RENDERER; lasts as long as the context */
    const char *gl_version; /* GL_VERSION; likewise */
    bool tuned;             /* subgroups and look-back are in use */
    uint32_t subgroup_size; /* 0 on the portable path */
    gpuprim_limits limits;  /* those in force */
    size_t scratch_size;    /* bytes of GPU memory held for temporary data */
    uint32_t program_count; /* kernel variants compiled so far */
    bool es;                /* the GL context is one of OpenGL ES */
} gpuprim_info;

GPUPRIM_API gpuprim_status gpuprim_get_info(const gpuprim_context *gp, gpuprim_info *out_info);

/* In prepare mode, an operation checks its arguments, compiles its kernels and reserves its
 * memory, but runs nothing. The same call then compiles and allocates nothing, and neither does
 * one with a smaller count. Buffer helpers and object creation work as usual. */
GPUPRIM_API gpuprim_status gpuprim_set_prepare_mode(gpuprim_context *gp, bool enabled);

/* Prepare mode in which an operation does not wait for the compiler: gpuprim_prepare_poll finishes
 * its kernels. A later call that needs an unfinished one waits for it. Either function ends either
 * mode. */
GPUPRIM_API gpuprim_status gpuprim_set_background_prepare_mode(gpuprim_context *gp, bool enabled);

/* How many kernels are still to be compiled. Call it once a frame, in any mode, until that is 0.
 * A call stops after some 5 ms, but never within a kernel; with no compiler threads, after one.
 * Errors: GPUPRIM_ERROR_COMPILE, once for each kernel that fails. */
GPUPRIM_API gpuprim_status gpuprim_prepare_poll(gpuprim_context *gp, uint32_t *out_kernels_left);

/* Frees scratch and idle staging memory. Later calls allocate what they need again. Blocks, on
 * NVIDIA, only if a gather or a search has copied 160 MiB or more. */
GPUPRIM_API gpuprim_status gpuprim_scratch_release(gpuprim_context *gp);

/* ---- Faults: what only the GPU can see. Bits stay set until cleared. ---- */

typedef enum gpuprim_fault {
    GPUPRIM_FAULT_COUNT_CLAMPED = 1, /* a count on the GPU was above its max */
    GPUPRIM_FAULT_OUTPUT_FULL = 2,   /* results were dropped for lack of room */
    GPUPRIM_FAULT_INDEX_RANGE = 4,   /* an index in the input was out of range */
    GPUPRIM_FAULT_WORK_BUDGET = 8,   /* a query stopped at its work budget and is incomplete */
    GPUPRIM_FAULT_LOOP_CUT = 16,     /* the driver ended a loop early; results may be wrong */
    /* The driver gave a kernel other subgroups than it had shown at creation. While this is set,
     * the library's kernels do not run. */
    GPUPRIM_FAULT_SUBGROUP_WIDTH = 32,
    GPUPRIM_FAULT_COUNT_CHANGED = 64, /* a refit had another count than its build */
    /* The driver took away the memory of a BVH or a ray tree of more than 128 MiB, so nothing is
     * found in it. Build the BVH, or create the tree, again: it then gets memory that stays. */
    GPUPRIM_FAULT_MEMORY_LOST = 128
} gpuprim_fault;

/* Blocks. The faults of all calls so far. */
GPUPRIM_API gpuprim_status gpuprim_faults_read(gpuprim_context *gp, uint32_t *out_faults);

/* The faults that have reached the CPU, and asks for newer ones. Called once a frame, it runs a
 * frame or two late. */
GPUPRIM_API gpuprim_status gpuprim_faults_poll(gpuprim_context *gp, uint32_t *out_faults);

GPUPRIM_API gpuprim_status gpuprim_faults_clear(gpuprim_context *gp);

/* A fixed sentence for the lowest bit set in `faults`. Any thread. */
GPUPRIM_API const char *gpuprim_fault_text(uint32_t faults);

/* ---- GPU time per pass ---- */

typedef struct gpuprim_timing {
    char name[48];       /* "sort.scatter", say, or the name of a host's kernel */
    uint32_t runs;       /* how often the pass ran */
    double milliseconds; /* all those runs together */
} gpuprim_timing;

/* While enabled, each pass is timed with GL timestamps, which slows short passes a little.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED if the driver has no timestamps, as some for OpenGL ES. */
GPUPRIM_API gpuprim_status gpuprim_set_timing(gpuprim_context *gp, bool enabled);

/* Blocks. Hands over the times gathered since the last read or poll, one entry per name, in order
 * of first run. The array lasts until the next call on the context. */
GPUPRIM_API gpuprim_status gpuprim_timings_read(gpuprim_context *gp,
                                                const gpuprim_timing **out_timings,
                                                uint32_t *out_count);

/* The same for the passes that have finished; the others come with a later call. */
GPUPRIM_API gpuprim_status gpuprim_timings_poll(gpuprim_context *gp,
                                                const gpuprim_timing **out_timings,
                                                uint32_t *out_count);

/* ---- Buffers, for programs with no GL code. The names are ordinary GL buffer names. ---- */

typedef struct gpuprim_buffer_desc {
    size_t size;      /* bytes */
    const void *data; /* `size` bytes, or null for zeros */
    const char *name; /* optional: shown by GL debuggers */
} gpuprim_buffer_desc;

GPUPRIM_API gpuprim_status gpuprim_buffer_create(gpuprim_context *gp,
                                                 const gpuprim_buffer_desc *desc,
                                                 uint32_t *out_buffer);

/* 0 is ignored. A buffer of the library's own is refused, with a message. */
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
    void *out_data; /* `size` bytes; a request ignores it */
} gpuprim_download_desc;

/* Blocks. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download(gpuprim_context *gp,
                                                   const gpuprim_download_desc *desc);

/* Names a download in flight. Never 0. */
typedef uint64_t gpuprim_ticket;

/* Takes a snapshot of the range as earlier commands leave it, and flushes them. Any number may be
 * in flight. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download_request(gpuprim_context *gp,
                                                           const gpuprim_download_desc *desc,
                                                           gpuprim_ticket *out_ticket);

/* Copies the snapshot to out_data, which must hold the requested size, and ends the ticket; or
 * returns GPUPRIM_NOT_READY and changes nothing. A null out_data ends the ticket at once.
 * Errors: GPUPRIM_ERROR_VALUE for a ticket that is not in flight. */
GPUPRIM_API gpuprim_status gpuprim_buffer_download_collect(gpuprim_context *gp,
                                                           gpuprim_ticket ticket, void *out_data);

#ifdef __cplusplus
}
#endif

#endif
