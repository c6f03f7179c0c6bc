#include <gpuprim/gpuprim.h>
#include <gpuprim/headless.h>
#include <stdio.h>

int main(void) {
    /* A renderer has a context already, and passes its own loader, such as glfwGetProcAddress. */
    gpuprim_headless *gl;
    gpuprim_context *gp;
    gpuprim_message why;
    const gpuprim_context_desc context = {.get_proc_address = gpuprim_headless_get_proc_address,
                                          .out_message = &why};
    if (gpuprim_headless_create(&(gpuprim_headless_desc){.out_message = &why}, &gl) ||
        gpuprim_create(&context, &gp)) {
        fprintf(stderr, "%s\n", why.text);
        return 1;
    }

    /* Any GL buffer will do. Every call returns 0, or leaves a message. */
    float x[] = {2.5f, -1.0f, 9.0f, 0.25f};
    uint32_t keys = 0;
    gpuprim_status status =
        gpuprim_buffer_create(gp, &(gpuprim_buffer_desc){.size = sizeof x, .data = x}, &keys);
    const gpuprim_sort_desc sort = {.keys.buffer = keys, .key_type = GPUPRIM_F32, .count.max = 4};
    const gpuprim_download_desc download = {.buffer = keys, .size = sizeof x, .out_data = x};
    if (status || gpuprim_sort(gp, &sort) || gpuprim_buffer_download(gp, &download)) {
        fprintf(stderr, "%s\n", gpuprim_error_message(gp));
        return 1;
    }
    printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]); /* -1 0.25 2.5 9 */

    gpuprim_buffer_destroy(gp, keys);
    gpuprim_destroy(gp);
    gpuprim_headless_destroy(gl);
    return 0;
}
