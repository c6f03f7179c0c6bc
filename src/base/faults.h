/* The text of each GPUPRIM_FAULT_NAME. In kernels the same bit is called GP_FAULT_NAME. */
#ifndef GPUPRIM_BASE_FAULTS_H
#define GPUPRIM_BASE_FAULTS_H

#define GP_FAULT_LIST(X)                                                                           \
    X(COUNT_CLAMPED, "a count on the GPU was above its max, and was clamped")                      \
    X(OUTPUT_FULL, "an output was full, and results were dropped")                                 \
    X(INDEX_RANGE, "an index in the input was out of range")                                       \
    X(WORK_BUDGET, "a query stopped at its work budget, and is incomplete")                        \
    X(LOOP_CUT, "the driver ended a loop early, so results may be wrong")                          \
    X(SUBGROUP_WIDTH,                                                                              \
      "the driver changed its subgroup width, so kernels did not run; use the portable path")      \
    X(COUNT_CHANGED, "a refit had another count than its build, so items were left out")           \
    X(MEMORY_LOST,                                                                                 \
      "the driver lost a structure's memory, so it holds nothing; build or create it again")

#endif
