/* A program, in C and C++, that treats the two inline functions as the ordinary ones that they
 * were in 0.1.0: it declares them, names fields after them, and calls them through pointers. */
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#include <gpuprim/core.h> /* C++ cannot declare its enum ahead */
extern "C" {
#endif

struct gpuprim_context;
struct gpuprim_context_desc;
struct gpuprim_headless;
struct gpuprim_headless_desc;

__extension__ enum gpuprim_status gpuprim_create(const struct gpuprim_context_desc *desc,
                                                 struct gpuprim_context **out_gp);
enum gpuprim_status gpuprim_headless_create(const struct gpuprim_headless_desc *desc,
                                            struct gpuprim_headless **out_headless);

#ifdef __cplusplus
}
#endif

typedef __typeof__(gpuprim_create) create_function;
typedef __typeof__(gpuprim_headless_create) headless_function;

/* Volatile, so that no compiler turns a call through one into a direct call. */
static volatile struct {
    create_function *gpuprim_create;
    headless_function *gpuprim_headless_create;
} table;

#include <gpuprim/headless.h>

/* Both `es` fields are later than 0.1.0, so this needs both calls to pass today's version. */
static bool makes_an_es_context(bool through_table) {
    static gpuprim_headless_desc headless_desc;
    static gpuprim_context_desc desc;
    headless_desc.es = true;
    desc.get_proc_address = gpuprim_headless_get_proc_address;
    gpuprim_headless *headless = NULL;
    gpuprim_context *gp = NULL;
    gpuprim_info info;
    memset(&info, 0, sizeof info);
    const bool failed = through_table ? table.gpuprim_headless_create(&headless_desc, &headless) ||
                                            table.gpuprim_create(&desc, &gp)
                                      : gpuprim_headless_create(&headless_desc, &headless) ||
                                            gpuprim_create(&desc, &gp);
    const bool es = !failed && gpuprim_get_info(gp, &info) == GPUPRIM_OK && info.es;
    gpuprim_destroy(gp);
    gpuprim_headless_destroy(headless);
    printf("%s: %s\n", through_table ? "through pointers" : "directly",
           es ? "ES" : "no ES context");
    return es;
}

int main(void) {
    table.gpuprim_create = gpuprim_create;
    table.gpuprim_headless_create = gpuprim_headless_create;
    return makes_an_es_context(false) && makes_an_es_context(true) ? 0 : 1;
}
