// The plain vertex-to-triangle gather in CUDA, and the host that times it. With SLANG defined, the
// kernel is the one in gather_slang.cu, which slangc writes.
//
// usage: gather RUNS FOLDER...
// Each folder has the arrays `positions`, `indices`, `starts` and `triangles`. It gets `normals`,
// and `times` with the milliseconds of each run as 32-bit floats.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#ifdef SLANG
#include "gather_slang.cu"
#else
__device__ float3 point(const float *positions, unsigned vertex) {
    return {positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]};
}

__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

__global__ void gather(const float *__restrict__ positions, const unsigned *__restrict__ indices,
                       const unsigned *__restrict__ starts, const unsigned *__restrict__ triangles,
                       float *__restrict__ normals, unsigned vertex_count) {
    unsigned vertex = blockIdx.x * blockDim.x + threadIdx.x;
    if (vertex >= vertex_count) return;
    float3 sum = {0, 0, 0};
    for (unsigned at = starts[vertex], end = starts[vertex + 1]; at < end; at++) {
        const unsigned *corners = indices + 3 * triangles[at];
        float3 origin = point(positions, corners[0]);
        float3 u = point(positions, corners[1]) - origin, v = point(positions, corners[2]) - origin;
        sum.x += u.y * v.z - u.z * v.y;
        sum.y += u.z * v.x - u.x * v.z;
        sum.z += u.x * v.y - u.y * v.x;
    }
    float square = sum.x * sum.x + sum.y * sum.y + sum.z * sum.z;
    float scale = square > 0 ? rsqrtf(square) : 0;
    normals[3 * vertex] = sum.x * scale;
    normals[3 * vertex + 1] = sum.y * scale;
    normals[3 * vertex + 2] = sum.z * scale;
}
#endif

constexpr unsigned THREADS = 256;
constexpr int WARM_UP_RUNS = 20;

static void require(bool ok, const std::string &problem) {
    if (ok) return;
    fprintf(stderr, "%s\n", problem.c_str());
    exit(1);
}

static void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <typename T> struct DeviceArray {
    T *data = nullptr;
    size_t count = 0;

    explicit DeviceArray(size_t count) : count(count) { check(cudaMalloc(&data, count * sizeof(T))); }

    explicit DeviceArray(const std::string &path) {
        std::ifstream file(path, std::ios::binary | std::ios::ate);
        require(file.good(), "cannot open " + path);
        std::vector<char> bytes(file.tellg());
        require(file.seekg(0).read(bytes.data(), bytes.size()).good(), "cannot read " + path);
        count = bytes.size() / sizeof(T);
        check(cudaMalloc(&data, bytes.size()));
        check(cudaMemcpy(data, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    }

    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { cudaFree(data); }

#ifdef SLANG
    RWStructuredBuffer<T> argument() const {
        RWStructuredBuffer<T> buffer;
        buffer.data = data;
        buffer.count = count;
        return buffer;
    }
#else
    T *argument() const { return data; }
#endif
};

static void save(const std::string &path, const std::vector<float> &values) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float));
    require(file.flush().good(), "cannot write " + path);
}

// Holds the stream while the runs are queued, so that none is timed waiting for the host.
__global__ void hold_stream(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

static void race(const std::string &folder, int runs) {
    DeviceArray<float> positions(folder + "/positions"), normals(positions.count);
    DeviceArray<unsigned> indices(folder + "/indices"), starts(folder + "/starts"),
        triangles(folder + "/triangles");
    unsigned vertex_count = positions.count / 3;
    auto launch = [&] {
        gather<<<(vertex_count + THREADS - 1) / THREADS, THREADS>>>(
            positions.argument(), indices.argument(), starts.argument(), triangles.argument(),
            normals.argument(), vertex_count);
    };
    launch();
    check(cudaDeviceSynchronize());

    std::vector<cudaEvent_t> events(runs + 1);
    for (cudaEvent_t &event : events) check(cudaEventCreate(&event));
    hold_stream<<<1, 1>>>(20'000'000);
    for (int run = 0; run < WARM_UP_RUNS; run++) launch();
    check(cudaEventRecord(events[0]));
    for (int run = 0; run < runs; run++) {
        launch();
        check(cudaEventRecord(events[run + 1]));
    }
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    std::vector<float> times(runs), result(normals.count);
    for (int run = 0; run < runs; run++) check(cudaEventElapsedTime(&times[run], events[run], events[run + 1]));
    for (cudaEvent_t event : events) check(cudaEventDestroy(event));
    check(cudaMemcpy(result.data(), normals.data, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
    save(folder + "/times", times);
    save(folder + "/normals", result);
}

int main(int argc, char **argv) {
    require(argc >= 2, "usage: gather RUNS FOLDER...");
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        puts("no CUDA device was found");
        return 0;
    }
    for (int folder = 2; folder < argc; folder++) race(argv[folder], atoi(argv[1]));
}
