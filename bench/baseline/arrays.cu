// The cases of common/array_cases.c, through CUB and Thrust.
#include "baseline.h"
#include "common/array_cases.h"
#include "device.cuh"

#include <cub/cub.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>

namespace {

struct job {
    const array_case &c;
    device_array original_first, original_second, first, second, out, out_second, total;
    const uint32_t *result = nullptr;
    const uint32_t *result_second = nullptr;
    void *storage = nullptr;
    size_t storage_size = 0;

    job(const array_case &c, array_data input, size_t key_bytes, size_t word_bytes, uint32_t copies)
        : c(c), original_first(key_bytes, input.first), original_second(word_bytes, input.second),
          first(key_bytes, input.first, copies, c.offset), second(word_bytes, input.second, copies),
          out(key_bytes), out_second(word_bytes), total(4) {}

    template <typename Key> cudaError_t sort(uint32_t call) {
        using radix = cub::DeviceRadixSort;
        cub::DoubleBuffer<Key> keys(reinterpret_cast<Key *>(first.copy(call)),
                                    reinterpret_cast<Key *>(out.words));
        cub::DoubleBuffer<uint32_t> values(second.copy(call), out_second.words);
        const int n = static_cast<int>(c.count);
        cudaError_t error = !c.pairs ? radix::SortKeys(storage, storage_size, keys, n)
                            : c.order.descending
                                ? radix::SortPairsDescending(storage, storage_size, keys, values, n)
                                : radix::SortPairs(storage, storage_size, keys, values, n);
        result = reinterpret_cast<uint32_t *>(keys.Current());
        result_second = values.Current();
        return error;
    }

    void clear_outputs() {
        for (device_array *output : {&out, &out_second, &total}) {
            output->clear();
        }
    }

    void restore(uint32_t call) {
        if (c.in_place) {
            first.restore(call, original_first);
        }
        if (c.pairs) {
            second.restore(call, original_second);
        }
    }

    cudaError_t run(uint32_t call) {
        const int n = static_cast<int>(c.count);
        uint32_t *source = first.copy(c.in_place ? call : 0);
        uint32_t *target = c.in_place ? source : out.words;
        result = target;
        switch (c.operation) {
        case ARRAY_COPY:
            return cudaMemcpyAsync(target, source, first.size, cudaMemcpyDeviceToDevice);
        case ARRAY_REDUCE:
            return cub::DeviceReduce::Sum(storage, storage_size, source, total.words, n);
        case ARRAY_SCAN:
            return cub::DeviceScan::ExclusiveSum(storage, storage_size, source, target, n);
        case ARRAY_FLOAT_SCAN:
            return cub::DeviceScan::InclusiveSum(storage, storage_size,
                                                 reinterpret_cast<float *>(source),
                                                 reinterpret_cast<float *>(target), n);
        case ARRAY_COMPACT:
            return cub::DeviceSelect::Flagged(storage, storage_size, source, second.words, target,
                                              total.words, n);
        case ARRAY_GATHER:
            thrust::gather(thrust::cuda::par_nosync, second.words, second.words + n, source,
                           target);
            return cudaGetLastError();
        case ARRAY_SEARCH:
            thrust::lower_bound(thrust::cuda::par_nosync, source, source + n, second.words,
                                second.words + n, target);
            return cudaGetLastError();
        default:
            return c.order.type == GPUPRIM_U64   ? sort<uint64_t>(call)
                   : c.order.type == GPUPRIM_F32 ? sort<float>(call)
                                                 : sort<uint32_t>(call);
        }
    }
};

void run_case(report *r, const array_case &c) {
    array_data input = array_input(&c);
    if (!input.first) {
        return;
    }
    const uint32_t copies = c.in_place ? report_copies(r, array_capacity(&c)) : 1;
    job j(c, input, c.count * reference_key_size(c.order.type), size_t{c.count} * 4, copies);
    double ms = time_job(j, c.in_place ? copies : r->batch);
    std::vector<uint32_t> first = download(j.result, j.first.size);
    std::vector<uint32_t> second = download(j.result_second, c.pairs ? j.second.size : 0);
    uint32_t total = download(j.total.words, 4)[0];
    report_row(r, c.name, ms, array_verify(&c, input, {first.data(), second.data()}, total), "");
    array_data_free(input);
}

} // namespace

void baseline_arrays(report *r) {
    array_case c;
    for (size_t i = 0; array_case_at(i, &c); i++) {
        if (!c.ours_only && report_wants(r, c.name)) {
            run_case(r, c);
        }
    }
}
