/* gpuprim-bench: times the public API, and checks every result. */
#include "families.h"
#include "gpuprim/headless.h"
#include "host_gl.h"

#include <glad/gl.h>

int main(int argc, char **argv) {
    bench b = {0};
    report_open(&b.report, argc, argv, "Times libgpuprim, and checks its results.");
    bench_before_gl(&b);
    gpuprim_message message;
    gpuprim_headless *headless = NULL;
    gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address,
                                 .out_message = &message};
    gpuprim_context_desc portable = desc;
    portable.portable = true;
    const gpuprim_headless_desc headless_desc = {.es = b.report.es, .out_message = &message};
    if (gpuprim_headless_create(&headless_desc, &headless) || gpuprim_create(&desc, &b.gp) ||
        gpuprim_create(&portable, &b.portable)) {
        bench_fail(message.text);
    }
    host_gl_load(gpuprim_headless_get_proc_address, b.report.es);
    glGenQueries(2, b.queries);
    gpuprim_info info;
    bench_check(b.gp, gpuprim_get_info(b.gp, &info));
    printf("%s, OpenGL %s, %s path\n", info.renderer, info.gl_version,
           info.tuned ? "tuned" : "portable");

    bench_cold_start(&b);
    bench_arrays(&b);
    bench_records(&b);
    bench_groups(&b);
    bench_work_groups(&b);
    bench_neighbours(&b);
    bench_rays(&b);
    bench_bvh(&b);
    bench_graphs(&b);

    glDeleteQueries(2, b.queries);
    gpuprim_destroy(b.portable);
    gpuprim_destroy(b.gp);
    gpuprim_headless_destroy(headless);
    return report_close(&b.report);
}
