#include "ray_tree/threads.h"

#include "base/arithmetic.h"

#include <stdatomic.h>

#ifdef _WIN32
#include <float.h>
#include <process.h>
#include <windows.h>
#else
#include <pthread.h>
#endif

typedef struct queue {
    gp_job job;
    void *user;
    uint32_t count;
    atomic_uint next;
    atomic_bool failed;
} queue;

static void work(queue *q) {
    while (!atomic_load(&q->failed)) {
        uint32_t index = atomic_fetch_add(&q->next, 1);
        if (index >= q->count) {
            return;
        }
        if (!q->job(q->user, index)) {
            atomic_store(&q->failed, true);
        }
    }
}

#ifdef _WIN32

/* A thread on Windows does not inherit how floats are rounded and denormals treated. mingw-w64's
 * fesetenv is no remedy, since it leaves the SSE unit alone. */
typedef struct thread {
    HANDLE handle;
    queue *q;
    unsigned float_mode;
} thread;

static unsigned __stdcall thread_main(void *user) {
    const thread *t = user;
    (void)_controlfp(t->float_mode, _MCW_RC | _MCW_DN);
    work(t->q);
    return 0;
}

static bool start(queue *q, thread *out_thread) {
    *out_thread = (thread){.q = q, .float_mode = _controlfp(0, 0)};
    out_thread->handle = (HANDLE)_beginthreadex(NULL, 0, thread_main, out_thread, 0, NULL);
    return out_thread->handle != NULL;
}

static void join(thread t) {
    WaitForSingleObject(t.handle, INFINITE);
    CloseHandle(t.handle);
}

#else

typedef pthread_t thread;

static void *thread_main(void *q) {
    work(q);
    return NULL;
}

static bool start(queue *q, thread *out_thread) {
    return pthread_create(out_thread, NULL, thread_main, q) == 0;
}

static void join(thread t) {
    (void)pthread_join(t, NULL);
}

#endif

bool gp_run_jobs(uint32_t thread_count, uint32_t job_count, gp_job job, void *user) {
    queue q = {.job = job, .user = user, .count = job_count};
    uint32_t wanted = gp_min(gp_min(thread_count, job_count), GP_MAX_THREADS);
    thread helpers[GP_MAX_THREADS - 1];
    uint32_t started = 0;
    while (started + 1 < wanted && start(&q, &helpers[started])) {
        started++;
    }
    work(&q);
    while (started > 0) {
        join(helpers[--started]);
    }
    return !atomic_load(&q.failed);
}
