// CUB's radix sort, prefix sum and selection. The arguments are pairs of a case and a size. Each
// output is checked, and then its median time is printed as a line of JSON.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

using Word = std::uint32_t;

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

__global__ void fill(Word* keys, Word* values, int size) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < size) {
        keys[index] = random_word(index);
        values[index] = index;
    }
}

struct Words {
    Word* data = nullptr;
    explicit Words(std::size_t size) { check(cudaMalloc(&data, size * sizeof(Word))); }
    Words(const Words&) = delete;
    ~Words() { cudaFree(data); }

    std::vector<Word> read(std::size_t size) const {
        std::vector<Word> words(size);
        check(cudaMemcpy(words.data(), data, size * sizeof(Word), cudaMemcpyDeviceToHost));
        return words;
    }
};

struct IsEven {
    __host__ __device__ bool operator()(Word key) const { return key % 2 == 0; }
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

void run(const std::string& name, int size) {
    Words keys(size), values(size), keys_out(size), values_out(size), kept(1);
    auto restore = [&] { fill<<<(size + 255) / 256, 256>>>(keys.data, values.data, size); };
    auto nothing = [] {};
    restore();

    if (name == "sort-pairs") {
        auto work = [&](void* scratch, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(
                scratch, bytes, keys.data, keys_out.data, values.data, values_out.data, size);
        };
        measure(name, size, restore, work, [&] {
            std::vector<Word> sorted = keys_out.read(size), from = values_out.read(size);
            // The keys are distinct, so rising keys that match their indices are all of them.
            for (int i = 0; i < size; i++) {
                if (from[i] >= Word(size) || sorted[i] != random_word(from[i])) return false;
                if (i > 0 && sorted[i - 1] >= sorted[i]) return false;
            }
            return true;
        });
    } else if (name == "sort-keys") {
        auto work = [&](void* scratch, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data, keys_out.data, size);
        };
        measure(name, size, restore, work, [&] {
            std::vector<Word> sorted = keys_out.read(size);
            Word difference = 0;
            for (int i = 0; i < size; i++) difference += random_word(sorted[i]) - random_word(random_word(i));
            return difference == 0 && std::is_sorted(sorted.begin(), sorted.end());
        });
    } else if (name == "scan") {
        auto work = [&](void* scratch, std::size_t& bytes) {
            return cub::DeviceScan::ExclusiveSum(scratch, bytes, keys.data, keys_out.data, size);
        };
        measure(name, size, nothing, work, [&] {
            std::vector<Word> sums = keys_out.read(size);
            Word sum = 0;
            for (int i = 0; i < size; sum += random_word(i++)) {
                if (sums[i] != sum) return false;
            }
            return true;
        });
    } else if (name == "compact") {
        // It keeps half of the keys and, unlike gpu-sort, writes no indices.
        auto work = [&](void* scratch, std::size_t& bytes) {
            return cub::DeviceSelect::If(scratch, bytes, keys.data, keys_out.data, kept.data, size, IsEven{});
        };
        measure(name, size, nothing, work, [&] {
            std::vector<Word> expected;
            for (int i = 0; i < size; i++) {
                if (IsEven{}(random_word(i))) expected.push_back(random_word(i));
            }
            return keys_out.read(kept.read(1)[0]) == expected;
        });
    } else {
        require(false, "the cases are sort-pairs, sort-keys, scan and compact");
    }
}

}  // namespace

int main(int count, char** arguments) {
    for (int i = 1; i + 1 < count; i += 2) run(arguments[i], std::atoi(arguments[i + 1]));
}
