// The cases of common/group_cases.c, through CUB.
#include "baseline.h"
#include "common/group_cases.h"
#include "device.cuh"

#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <numeric>
#include <set>

// Without CUB's top-k, which came with CCCL 3.2, a selection has no peer and gets no row.
#if __has_include(<cub/device/device_topk.cuh>)
#include <cub/device/device_topk.cuh>
#define HAS_TOP_K 1
#else
#define HAS_TOP_K 0
#endif

namespace {

std::vector<uint32_t> ascending(uint32_t count) {
    std::vector<uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0u);
    return indices;
}

struct job {
    const group_case &c;
    const int n, segment_count;
    device_array values, indices, offsets, first, second, spare_first, spare_second, total;
    const uint32_t *result_first, *result_second;
    bool radix = false; // which of CUB's two segmented sorts
    void *storage = nullptr;
    size_t storage_size = 0;

    job(const group_case &c, const group_input &input, size_t bytes, uint32_t copies)
        : c(c), n(static_cast<int>(c.count)), segment_count(static_cast<int>(input.segment_count)),
          values(bytes, input.values), indices(bytes, ascending(c.count).data()),
          offsets((size_t{input.segment_count} + 1) * 4, input.offsets),
          first(bytes, nullptr, copies), second(bytes, nullptr, copies), spare_first(bytes),
          spare_second(bytes), total(4), result_first(first.words), result_second(second.words) {}

    void clear_outputs() {
        for (device_array *output : {&first, &second, &spare_first, &spare_second, &total}) {
            output->clear();
        }
    }

    void restore(uint32_t call) {
        if (c.operation == GROUP_SORT_PAIRS) {
            first.restore(call, values);
            second.restore(call, indices);
        }
    }

    cudaError_t sort_segments(uint32_t call, const int *starts) {
        cub::DoubleBuffer<uint32_t> keys(first.copy(call), spare_first.words);
        cub::DoubleBuffer<uint32_t> moved(second.copy(call), spare_second.words);
        cudaError_t error =
            radix ? cub::DeviceSegmentedRadixSort::SortPairs(storage, storage_size, keys, moved, n,
                                                             segment_count, starts, starts + 1)
                  : cub::DeviceSegmentedSort::StableSortPairs(storage, storage_size, keys, moved, n,
                                                              segment_count, starts, starts + 1);
        result_first = keys.Current();
        result_second = moved.Current();
        return error;
    }

#if HAS_TOP_K
    // The top-k is unordered, so a sort of the k follows. The two steps share the storage.
    cudaError_t select(const float *keys, float *out_keys) {
        namespace execution = cuda::execution;
        const auto in_any_order = execution::require(execution::determinism::not_guaranteed,
                                                     execution::output_ordering::unsorted);
        const int k = static_cast<int>(c.slots);
        float *chosen = reinterpret_cast<float *>(spare_first.words);
        size_t top_size = storage_size, sort_size = storage_size;
        check(cub::DeviceTopK::MinPairs(storage, top_size, keys, chosen,
                                        thrust::counting_iterator<uint32_t>(0), spare_second.words,
                                        n, k, in_any_order));
        cudaError_t error = cub::DeviceRadixSort::SortPairs(storage, sort_size, chosen, out_keys,
                                                            spare_second.words, second.words, k);
        storage_size = std::max(top_size, sort_size);
        return error;
    }
#endif

    cudaError_t run(uint32_t call) {
        const float *floats = reinterpret_cast<float *>(values.words);
        const int *starts = reinterpret_cast<int *>(offsets.words);
        float *out_floats = reinterpret_cast<float *>(first.words);
        switch (c.operation) {
        case GROUP_SORT_PAIRS:
            return sort_segments(call, starts);
        case GROUP_SUM:
            return cub::DeviceSegmentedReduce::Sum(storage, storage_size, floats, out_floats,
                                                   segment_count, starts, starts + 1);
        case GROUP_ARGMIN:
            return cub::DeviceReduce::ArgMin(storage, storage_size, floats, out_floats,
                                             second.words, n);
        case GROUP_RUNS:
            return cub::DeviceRunLengthEncode::Encode(storage, storage_size, values.words,
                                                      first.words, second.words, total.words, n);
        case GROUP_HISTOGRAM:
            return cub::DeviceHistogram::HistogramEven(storage, storage_size, floats, first.words,
                                                       static_cast<int>(c.slots) + 1, 0.0f, 1.0f,
                                                       n);
#if HAS_TOP_K
        case GROUP_SELECT:
            return select(floats, out_floats);
#endif
        default:
            return cudaErrorNotSupported;
        }
    }

    // CUB takes any of the items that tie, in any order, so group_verify would ask too much. The
    // keys are floats of at least 0, which are ordered as their bits are.
    bool are_least(const group_input &input, const std::vector<uint32_t> &keys,
                   const std::vector<uint32_t> &items) const {
        std::vector<uint32_t> least(c.slots);
        std::partial_sort_copy(input.values, input.values + n, least.begin(), least.end());
        std::set<uint32_t> seen;
        for (uint32_t i = 0; i < c.slots; i++) {
            if (keys[i] != least[i] || items[i] >= c.count || input.values[items[i]] != keys[i] ||
                !seen.insert(items[i]).second) {
                return false;
            }
        }
        return true;
    }

    bool verify(const group_input &input) const {
        std::vector<uint32_t> out_first = download(result_first, first.size);
        std::vector<uint32_t> out_second = download(result_second, second.size);
        if (c.operation == GROUP_RUNS) { // CUB gives run lengths, not offsets
            out_second.insert(out_second.begin(), 0);
            std::partial_sum(out_second.begin(), out_second.end(), out_second.begin());
        }
        if (c.operation == GROUP_SELECT) {
            return are_least(input, out_first, out_second);
        }
        return group_verify(&c, &input,
                            {out_first.data(), out_second.data(), download(total.words, 4)[0]});
    }
};

void run_case(report *r, const group_case &c) {
    group_input input = group_input_make(&c);
    const bool sorts = c.operation == GROUP_SORT_PAIRS;
    const uint32_t copies = sorts ? report_copies(r, c.count) : 1;
    job j(c, input, size_t{c.count} * 4, copies);
    double ms = time_job(j, sorts ? copies : r->batch);
    bool verified = j.verify(input);
    const char *note = "";
    if (sorts) {
        j.radix = true;
        double radix_ms = time_job(j, copies);
        verified = verified && j.verify(input);
        note = radix_ms < ms ? "DeviceSegmentedRadixSort" : "DeviceSegmentedSort";
        ms = radix_ms < ms ? radix_ms : ms;
    }
    report_row(r, c.name, ms, verified, note);
    group_input_free(input);
}

} // namespace

void baseline_groups(report *r) {
    group_case c;
    for (size_t i = 0; group_case_at(i, &c); i++) {
        const bool has_peer = c.has_baseline && (HAS_TOP_K || c.operation != GROUP_SELECT);
        if (has_peer && report_wants(r, c.name)) {
            run_case(r, c);
        }
    }
}
