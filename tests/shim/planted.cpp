/* Usage: planted NAME sound|faulty. Each program has one mistake that a flag turns on, so that
 * planted.py can show that the shim catches it, and passes the same program without it. */
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

constexpr int THREADS = 64;

struct job {
    int *data; /* THREADS zeros */
    bool is_faulty;
};

void expect(bool holds, const char *complaint) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

void must(cudaError_t error) { expect(error == cudaSuccess, cudaGetErrorString(error)); }

int *allocate() {
    cudaMemPool_t pool = nullptr;
    const cudaMemPoolProps properties = {};
    void *block = nullptr;
    must(cudaMemPoolCreate(&pool, &properties));
    must(cudaMallocFromPoolAsync(&block, THREADS * sizeof(int), pool, nullptr));
    return static_cast<int *>(block);
}

void launch(void (*kernel)(job), job given, unsigned blocks = 1, unsigned threads = THREADS) {
    const cudaLaunchConfig_t config = {blocks, threads, 0, nullptr};
    must(cudaLaunchKernelEx(&config, kernel, given));
}

void expect_first(const int *data, int expected, cudaStream_t stream = nullptr) {
    int found = 0;
    must(cudaMemcpyAsync(&found, data, sizeof found, cudaMemcpyDeviceToHost, stream));
    must(cudaStreamSynchronize(stream));
    expect(found == expected, "wrong result");
}

template <size_t Count> struct ints {
    int items[Count];
};

__global__ void sum_neighbours(job given) {
    int *shared = owk_shared<ints<THREADS>>().items;
    shared[threadIdx.x] = 1;
    if (!given.is_faulty)
        __syncthreads();
    atomicAdd(given.data, shared[(threadIdx.x + 1) % THREADS]);
}

__global__ void count(job given) {
    if (given.is_faulty)
        ++*given.data;
    else
        atomicAdd(given.data, 1);
}

__global__ void write_next(job given) { given.data[threadIdx.x + given.is_faulty] = 1; }

__global__ void read_next(job given) {
    [[maybe_unused]] const volatile int read = given.data[threadIdx.x + given.is_faulty];
}

__global__ void write_next_shared(job given) {
    int *shared = owk_shared<ints<THREADS>>().items;
    shared[threadIdx.x + given.is_faulty] = 1;
}

__global__ void read_shared(job given) {
    int *shared = owk_shared<ints<THREADS>>().items;
    if (!given.is_faulty)
        shared[threadIdx.x] = 0;
    atomicOr(given.data, shared[threadIdx.x]);
}

__global__ void write_shifted(job given) {
    *reinterpret_cast<int *>(reinterpret_cast<char *>(given.data) + given.is_faulty) = 1;
}

__global__ void leave_early(job given) {
    if (!given.is_faulty || threadIdx.x > 0)
        __syncthreads();
}

__global__ void shuffle_in_branches(job given) {
    if (given.is_faulty && threadIdx.x % 2)
        __shfl_up_sync(0xffffffff, 1, 1);
    else
        __shfl_up_sync(0xffffffff, 2, 1);
}

__global__ void fill_shared(job given) {
    owk_shared<ints<(48 << 10) / sizeof(int)>>();
    if (given.is_faulty)
        owk_shared<int>();
}

__global__ void do_nothing(job) {}

void read_on_another_stream(job given) {
    cudaStream_t other = nullptr;
    cudaEvent_t written = nullptr;
    must(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    must(cudaEventCreateWithFlags(&written, cudaEventDisableTiming));
    launch(write_next, {given.data, false});
    must(cudaEventRecord(written, nullptr));
    if (!given.is_faulty)
        must(cudaStreamWaitEvent(other, written, 0));
    must(cudaEventDestroy(written));
    expect_first(given.data, 1, other);
}

void read_fresh_memory(job given) {
    int *fresh = allocate();
    if (!given.is_faulty)
        must(cudaMemsetAsync(fresh, 0, sizeof(int), nullptr));
    expect_first(fresh, 0);
}

void read_from_host(job given) {
    expect_first(given.data, 0);
    expect(!given.is_faulty || *given.data == 0, "wrong result");
}

void write_from_another_device(job given) {
    must(cudaSetDevice(given.is_faulty));
    launch(write_next, {given.data, false});
    must(cudaStreamSynchronize(nullptr));
    must(cudaSetDevice(0));
}

void expect_after(void (*kernel)(job), job given, unsigned blocks, unsigned threads, int expected) {
    launch(kernel, given, blocks, threads);
    expect_first(given.data, expected);
}

} // namespace

int main(int argc, char **argv) {
    const std::map<std::string, void (*)(job)> programs = {
        {"missing-barrier",
         [](job given) { expect_after(sum_neighbours, given, 1, THREADS, THREADS); }},
        {"update-in-a-block", [](job given) { expect_after(count, given, 1, THREADS, THREADS); }},
        {"update-across-blocks", [](job given) { expect_after(count, given, 2, 1, 2); }},
        {"overrun", [](job given) { launch(write_next, given); }},
        {"overread", [](job given) { launch(read_next, given); }},
        {"shared-overrun", [](job given) { launch(write_next_shared, given); }},
        {"fresh-shared-memory", [](job given) { expect_after(read_shared, given, 1, THREADS, 0); }},
        {"fresh-device-memory", read_fresh_memory},
        {"misaligned", [](job given) { launch(write_shifted, given, 1, 1); }},
        {"skipped-barrier", [](job given) { launch(leave_early, given); }},
        {"divergent-shuffle", [](job given) { launch(shuffle_in_branches, given); }},
        {"too-much-shared", [](job given) { launch(fill_shared, given); }},
        {"too-many-threads",
         [](job given) { launch(do_nothing, given, 1, 1024 + given.is_faulty); }},
        {"empty-grid", [](job given) { launch(do_nothing, given, !given.is_faulty); }},
        {"missing-wait", read_on_another_stream},
        {"host-read", read_from_host},
        {"wrong-device", write_from_another_device},
    };
    expect(argc == 3 && programs.count(argv[1]), "usage: planted NAME sound|faulty");

    int *data = allocate();
    must(cudaMemsetAsync(data, 0, THREADS * sizeof(int), nullptr));
    must(cudaStreamSynchronize(nullptr));
    programs.at(argv[1])({data, strcmp(argv[2], "faulty") == 0});
    must(cudaFreeAsync(data, nullptr));
    must(cudaStreamSynchronize(nullptr));
}
