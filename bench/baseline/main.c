/* gpuprim-bench-baseline: the inputs of gpuprim-bench through CUB, Thrust and a serial search. */
#include "baseline.h"

int main(int argc, char **argv) {
    report r;
    report_open(&r, argc, argv,
                "Times CUB, Thrust and a serial CPU search, and checks the results.");
    baseline_arrays(&r);
    baseline_groups(&r);
    baseline_graphs(&r);
    return report_close(&r);
}
