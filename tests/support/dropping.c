#include "dropping.h"

#include <glad/gl.h>

#include <string.h>

static struct {
    gpuprim_get_proc_address load;
    PFNGLDISPATCHCOMPUTEPROC dispatch;
    PFNGLDISPATCHCOMPUTEINDIRECTPROC dispatch_indirect;
} real;

static bool dropping;

static void GLAD_API_PTR dispatch(GLuint x, GLuint y, GLuint z) {
    if (!dropping) {
        real.dispatch(x, y, z);
    }
}

static void GLAD_API_PTR dispatch_indirect(GLintptr offset) {
    if (!dropping) {
        real.dispatch_indirect(offset);
    }
}

static gpuprim_proc load(const char *name) {
    if (strcmp(name, "glDispatchCompute") == 0) {
        real.dispatch = (PFNGLDISPATCHCOMPUTEPROC)real.load(name);
        return (gpuprim_proc)dispatch;
    }
    if (strcmp(name, "glDispatchComputeIndirect") == 0) {
        real.dispatch_indirect = (PFNGLDISPATCHCOMPUTEINDIRECTPROC)real.load(name);
        return (gpuprim_proc)dispatch_indirect;
    }
    return real.load(name);
}

gpuprim_get_proc_address dropping_loader(gpuprim_get_proc_address inner) {
    real.load = inner;
    return load;
}

void drop_dispatches(bool on) {
    dropping = on;
}
