/* For the checks that a CUDA build needs beyond the generated ones. They use only the public
 * interface and CUDA's, so that one program runs on a card and under the shim. */
#pragma once

#include <cuda_runtime.h>
#include <opweave/opweave.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define MUST(call) EXPECT((call) == OW_OK)
#define MUST_CUDA(call) EXPECT((call) == cudaSuccess)

inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not true: %s\n    last error: %s\n", file, line, condition,
            ow_last_error());
    exit(EXIT_FAILURE);
}

inline bool error_has(const char *text) { return strstr(ow_last_error(), text) != nullptr; }

/* Owns one reference. */
class tensor {
  public:
    tensor() = default;
    tensor(tensor &&other) noexcept : held(other.held) { other.held = nullptr; }
    ~tensor() { ow_tensor_release(held); }
    operator ow_tensor *() const { return held; }
    ow_tensor **result() { return &held; }

  private:
    ow_tensor *held = nullptr;
};

inline tensor empty(ow_dtype dtype, ow_ints shape, ow_device device) {
    tensor made;
    MUST(ow_tensor_empty(dtype, shape, device, made.result()));
    return made;
}

inline size_t bytes_of(const ow_tensor *of) {
    return static_cast<size_t>(ow_tensor_numel(of)) * ow_dtype_size(ow_tensor_dtype(of));
}

/* On the CPU, with `mask` on each random byte. A small mask gives many ties. */
inline tensor random_tensor(ow_dtype dtype, ow_ints shape, unsigned char mask = 0xff) {
    static uint64_t state = 1;
    tensor made = empty(dtype, shape, ow_cpu());
    auto *bytes = static_cast<unsigned char *>(ow_tensor_data(made));
    for (size_t i = 0, size = bytes_of(made); i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bytes[i] = static_cast<unsigned char>(state >> 56) & mask;
    }
    return made;
}

inline tensor packed_on(ow_device device, const ow_tensor *from, ow_dtype dtype = OW_DTYPE_NONE) {
    tensor made;
    MUST(ow_to_copy(from, dtype, &device, OW_MEMORY_FORMAT_CONTIGUOUS, made.result()));
    return made;
}

inline tensor strided(const ow_tensor *base, size_t byte_offset, ow_ints shape, ow_ints strides) {
    tensor made;
    MUST(ow_tensor_wrap_strided(static_cast<char *>(ow_tensor_data(base)) + byte_offset,
                                ow_tensor_dtype(base), shape, &strides, ow_tensor_device(base),
                                false, nullptr, nullptr, made.result()));
    return made;
}

inline bool same_bits(const ow_tensor *first, const ow_tensor *second) {
    const tensor a = packed_on(ow_cpu(), first), b = packed_on(ow_cpu(), second);
    return bytes_of(a) == bytes_of(b) &&
           memcmp(ow_tensor_data(a), ow_tensor_data(b), bytes_of(a)) == 0;
}

/* A stream of cuda:0, which is the current one while it lives. Declare it before its tensors. */
class stream {
  public:
    stream() {
        MUST_CUDA(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking));
        make_current();
    }
    stream(const stream &) = delete;
    ~stream() {
        MUST(ow_stream_set(ow_cuda(0), nullptr));
        MUST_CUDA(cudaStreamDestroy(handle));
    }
    void make_current() const { MUST(ow_stream_set(ow_cuda(0), handle)); }
    operator cudaStream_t() const { return handle; }

  private:
    cudaStream_t handle = nullptr;
};

struct named_check {
    const char *name;
    void (*run)();
    bool is_on_request = false;
};

std::vector<named_check> runtime_checks();
std::vector<named_check> kernel_checks();
std::vector<named_check> selection_checks();
std::vector<named_check> library_checks();
std::vector<named_check> random_checks();
std::vector<named_check> scatter_checks();
std::vector<named_check> lifetime_checks();
std::vector<named_check> streaming_checks();
