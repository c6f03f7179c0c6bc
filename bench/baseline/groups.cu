// The cases of common/group_cases.c, through CUB.
#include "baseline.h"
#include "common/group_cases.h"
#include "device.cuh"

#include <cub/cub.cuh>

#include <numeric>

namespace {

// A selection's baseline is a sort of every key with its index.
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
        case GROUP_SELECT:
            return cub::DeviceRadixSort::SortPairs(storage, storage_size, floats, out_floats,
                                                   indices.words, second.words, n);
        default:
            return cudaErrorNotSupported;
        }
    }

    bool verify(const group_input &input) const {
        std::vector<uint32_t> out_first = download(result_first, first.size);
        std::vector<uint32_t> out_second = download(result_second, second.size);
        if (c.operation == GROUP_RUNS) { // CUB gives run lengths, not offsets
            out_second.insert(out_second.begin(), 0);
            std::partial_sum(out_second.begin(), out_second.end(), out_second.begin());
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
        if (c.has_baseline && report_wants(r, c.name)) {
            run_case(r, c);
        }
    }
}
