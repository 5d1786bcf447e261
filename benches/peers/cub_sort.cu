// CUB's sorts, prefix sum, selection, reduction and histogram. The arguments are pairs of a case and a
// size. Each output is checked, and then its median time is printed as a line of JSON.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Word = std::uint32_t;
using Wide = std::uint64_t;

void require(bool holds, const char* problem) {
    if (!holds) {
        std::fprintf(stderr, "%s\n", problem);
        std::exit(1);
    }
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

// The same words as `random` in the Rust benchmark.
__host__ __device__ Word random_word(Word word) {
    for (int round = 0; round < 3; round++) word = ((word ^ (word >> 15)) + 1) * 0x9e3779b1u;
    return word;
}

template <class Key>
__host__ __device__ Key random_key(Word index) {
    return Key(Wide(random_word(~index)) << 32 | random_word(index));
}

template <class Key>
__global__ void fill(Key* keys, Word* values, int size) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < size) {
        keys[index] = random_key<Key>(index);
        values[index] = index;
    }
}

template <class T>
struct Buffer {
    T* data = nullptr;
    explicit Buffer(std::size_t size) { check(cudaMalloc(&data, size * sizeof(T))); }
    explicit Buffer(const std::vector<T>& items) : Buffer(items.size()) {
        check(cudaMemcpy(data, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { cudaFree(data); }

    std::vector<T> read(std::size_t size) const {
        std::vector<T> items(size);
        check(cudaMemcpy(items.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost));
        return items;
    }
};

using Words = Buffer<Word>;

struct IsEven {
    __host__ __device__ bool operator()(Word key) const { return key % 2 == 0; }
};

struct HasEvenKey {
    template <class Pair>
    __host__ __device__ bool operator()(const Pair& pair) const {
        return thrust::get<0>(pair) % 2 == 0;
    }
};

// Runs are queued back to back, so that the GPU never idles. `restore` is not timed.
template <class Restore, class Work, class Verify>
void measure(const std::string& name, int size, Restore restore, Work work, Verify verify) {
    std::size_t bytes = 0;
    check(work(nullptr, bytes));
    Words scratch(bytes / sizeof(Word) + 1);
    restore();
    check(work(scratch.data, bytes));
    require(verify(), "CUB gave a wrong result");

    const int warm_up = 20, runs = 61;
    std::vector<cudaEvent_t> events(2 * runs);
    for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
    for (int run = -warm_up; run < runs; run++) {
        restore();
        if (run >= 0) check(cudaEventRecord(events[2 * run]));
        check(work(scratch.data, bytes));
        if (run >= 0) check(cudaEventRecord(events[2 * run + 1]));
    }
    check(cudaDeviceSynchronize());
    std::vector<float> times(runs);
    for (int run = 0; run < runs; run++) {
        check(cudaEventElapsedTime(&times[run], events[2 * run], events[2 * run + 1]));
    }
    for (cudaEvent_t event : events) check(cudaEventDestroy(event));
    std::sort(times.begin(), times.end());
    std::printf(
        "{\"case\": \"%s\", \"size\": %d, \"implementation\": \"cub\", \"median_ms\": %f, "
        "\"best_ms\": %f, \"runs\": %d}\n",
        name.c_str(), size, times[runs / 2], times[0], runs);
}

// Pairs to sort, with their indices as values.
template <class Key>
struct Pairs {
    int size;
    Buffer<Key> keys, keys_out;
    Words values, values_out;

    explicit Pairs(int size) : size(size), keys(size), keys_out(size), values(size), values_out(size) {}

    void restore() { fill<<<(size + 255) / 256, 256>>>(keys.data, values.data, size); }

    // The keys are distinct, so rising keys that match indices of their own list are all of that list.
    bool are_sorted(const std::vector<int>& offsets) const {
        std::vector<Key> sorted = keys_out.read(size);
        std::vector<Word> from = values_out.read(size);
        for (std::size_t list = 0; list + 1 < offsets.size(); list++) {
            int start = offsets[list], end = offsets[list + 1];
            for (int i = start; i < end; i++) {
                if (from[i] < Word(start) || from[i] >= Word(end)) return false;
                if (sorted[i] != random_key<Key>(from[i])) return false;
                if (i > start && sorted[i - 1] >= sorted[i]) return false;
            }
        }
        return true;
    }
};

template <class Key>
void sort_pairs(const std::string& name, int size) {
    Pairs<Key> pairs(size);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(
            scratch, bytes, pairs.keys.data, pairs.keys_out.data, pairs.values.data, pairs.values_out.data, size);
    };
    measure(name, size, [&] { pairs.restore(); }, work, [&] { return pairs.are_sorted({0, size}); });
}

void sort_keys(const std::string& name, int size) {
    Pairs<Word> pairs(size);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, pairs.keys.data, pairs.keys_out.data, size);
    };
    measure(name, size, [&] { pairs.restore(); }, work, [&] {
        std::vector<Word> sorted = pairs.keys_out.read(size);
        Word difference = 0;
        for (int i = 0; i < size; i++) difference += random_word(sorted[i]) - random_word(random_word(i));
        return difference == 0 && std::is_sorted(sorted.begin(), sorted.end());
    });
}

// Lists of 1 to `longest` pairs, the same as in the Rust benchmark.
void sort_segmented(const std::string& name, int size, int longest) {
    std::vector<int> offsets{0};
    while (offsets.back() < size) {
        offsets.push_back(std::min<int>(size, offsets.back() + 1 + random_word(offsets.size()) % longest));
    }
    Buffer<int> starts(offsets);
    Pairs<Word> pairs(size);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceSegmentedSort::StableSortPairs(
            scratch, bytes, pairs.keys.data, pairs.keys_out.data, pairs.values.data, pairs.values_out.data,
            size, offsets.size() - 1, starts.data, starts.data + 1);
    };
    measure(name, size, [&] { pairs.restore(); }, work, [&] { return pairs.are_sorted(offsets); });
}

std::vector<Word> random_words(int size) {
    std::vector<Word> words(size);
    for (int i = 0; i < size; i++) words[i] = random_word(i);
    return words;
}

void nothing() {}

void scan(const std::string& name, int size) {
    std::vector<Word> amounts = random_words(size), expected(size);
    std::exclusive_scan(amounts.begin(), amounts.end(), expected.begin(), Word(0));
    Words input(amounts), output(size);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, input.data, output.data, size);
    };
    measure(name, size, nothing, work, [&] { return output.read(size) == expected; });
}

// Keeps the even keys, which are half of them, and perhaps their indices.
void compact(const std::string& name, int size, bool has_indices) {
    std::vector<Word> keys = random_words(size), expected, expected_indices;
    for (int i = 0; i < size; i++) {
        if (!IsEven{}(keys[i])) continue;
        expected.push_back(keys[i]);
        expected_indices.push_back(i);
    }
    Words input(keys), output(size), indices(size), kept(1);
    auto from = thrust::make_zip_iterator(input.data, thrust::counting_iterator<Word>(0));
    auto to = thrust::make_zip_iterator(output.data, indices.data);
    auto work = [&](void* scratch, std::size_t& bytes) {
        if (has_indices) return cub::DeviceSelect::If(scratch, bytes, from, to, kept.data, size, HasEvenKey{});
        return cub::DeviceSelect::If(scratch, bytes, input.data, output.data, kept.data, size, IsEven{});
    };
    measure(name, size, nothing, work, [&] {
        Word count = kept.read(1)[0];
        return output.read(count) == expected && (!has_indices || indices.read(count) == expected_indices);
    });
}

void reduce(const std::string& name, int size) {
    std::vector<Word> amounts = random_words(size);
    Words input(amounts), sum(1);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input.data, sum.data, size);
    };
    measure(name, size, nothing, work, [&] {
        return sum.read(1)[0] == std::accumulate(amounts.begin(), amounts.end(), Word(0));
    });
}

// Each sample is a word that holds its bin.
void histogram(const std::string& name, int size) {
    const int bins = 256;
    std::vector<Word> samples = random_words(size), expected(bins);
    for (Word& sample : samples) expected[sample %= bins]++;
    Words input(samples), counts(bins);
    auto work = [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(
            scratch, bytes, input.data, counts.data, bins + 1, Word(0), Word(bins), size);
    };
    measure(name, size, nothing, work, [&] { return counts.read(bins) == expected; });
}

void run(const std::string& name, int size) {
    if (name == "sort-pairs") return sort_pairs<Word>(name, size);
    if (name == "sort-pairs-64") return sort_pairs<Wide>(name, size);
    if (name == "sort-keys") return sort_keys(name, size);
    if (name == "sort-segmented") return sort_segmented(name, size, 4096);
    if (name == "sort-segmented-short") return sort_segmented(name, size, 32);
    if (name == "sort-segmented-long") return sort_segmented(name, size, 1 << 20);
    if (name == "scan") return scan(name, size);
    if (name == "compact") return compact(name, size, true);
    if (name == "compact-keys") return compact(name, size, false);
    if (name == "reduce") return reduce(name, size);
    if (name == "histogram") return histogram(name, size);
    require(false, "there is no such case");
}

}  // namespace

int main(int count, char** arguments) {
    for (int i = 1; i + 1 < count; i += 2) run(arguments[i], std::atoi(arguments[i + 1]));
}
