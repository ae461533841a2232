/* Stands in for cuBLAS. It holds each call to cuBLAS's documented rules and to Opweave's own (its
 * stream, its workspace, no narrow sums), and multiplies with plain loops when the stream gets
 * there. Like cuBLAS, it reads no result that beta leaves out, and may use all of the workspace. */
#include "tests/shim/cublas/stand_in.h"

#include <complex>
#include <utility>
#include <vector>

#include "kernels/lib/vendor/cublas_api.cuh"
#include "kit/shim/streams.h"
#include "runtime/tensor/element.h"

using namespace owk_cublas;

struct cublasContext {
    int device;
    int math_mode = 0;
    cudaStream_t stream = nullptr;
    void *workspace = nullptr;
    size_t workspace_size = 0;
};

namespace {

constexpr int EXECUTION_FAILED = 13;
constexpr size_t LEAST_WORKSPACE = 16 << 10;

void require(bool holds, const char *rule) {
    if (!holds)
        shim::violation("cuBLAS: %s", rule);
}

ow_dtype dtype_of(int type) {
    switch (type) {
    case FLOAT16: return OW_FLOAT16;
    case BFLOAT16: return OW_BFLOAT16;
    case FLOAT32: return OW_FLOAT32;
    case FLOAT64: return OW_FLOAT64;
    case COMPLEX64: return OW_COMPLEX64;
    case COMPLEX128: return OW_COMPLEX128;
    case INT8: return OW_INT8;
    case INT32: return OW_INT32;
    default: shim::violation("cuBLAS: %d is no type", type);
    }
}

using number = std::complex<double>;

number load(const void *from, ow_dtype dtype) {
    number value;
    owk_cast_element(&value, OW_COMPLEX128, from, dtype);
    return value;
}

/* A batch of column-major matrices, with the sizes that they have once transposed. */
struct matrices {
    char *data;
    ow_dtype dtype;
    int form;
    int64_t rows, columns, leading, stride;

    char *at(int64_t item, int64_t row, int64_t column) const {
        const int64_t place = form == TRANSPOSED ? row * leading + column : column * leading + row;
        return data + (item * stride + place) * owk_size_of(dtype);
    }

    void check(int64_t count, int device) const {
        require(form == AS_IT_IS || form == TRANSPOSED, "an operation is unknown");
        require(rows > 0 && columns > 0 && count > 0, "a size is not positive");
        require(leading >= (form == TRANSPOSED ? columns : rows), "a leading size is too small");
        require(stride >= 0, "a batch's stride is negative");
        require(reinterpret_cast<uintptr_t>(data) % owk_max(owk_size_of(dtype), 1) == 0,
                "data is misaligned");
        const size_t size = at(count - 1, rows - 1, columns - 1) + owk_size_of(dtype) - data;
        require(shim::device_holding(data, size) == device, "a matrix is not all on the device");
    }

    std::vector<number> read(int64_t item) const {
        std::vector<number> values(rows * columns);
        for (int64_t i = 0; i < rows * columns; i++)
            values[i] = load(at(item, i / columns, i % columns), dtype);
        return values;
    }
};

void multiply(number alpha, const matrices &left, const matrices &right, number beta,
              const matrices &out, int64_t item) {
    const bool is_complex = owk_kind_of(out.dtype) == OWK_KIND_COMPLEX;
    const auto times = [=](number a, number b) { return is_complex ? a * b : a.real() * b.real(); };
    const std::vector<number> a = left.read(item), b = right.read(item);
    for (int64_t row = 0; row < out.rows; row++)
        for (int64_t column = 0; column < out.columns; column++) {
            number sum = 0;
            for (int64_t k = 0; k < left.columns; k++)
                sum += times(a[row * left.columns + k], b[k * out.columns + column]);
            char *to = out.at(item, row, column);
            sum = times(alpha, sum) + (beta == 0.0 ? 0 : times(beta, load(to, out.dtype)));
            owk_cast_element(to, out.dtype, &sum, OW_COMPLEX128);
        }
}

} // namespace

shim::cublas_state &shim::cublas() {
    static cublas_state state;
    return state;
}

extern "C" {

create cublasCreate_v2;
set_math_mode cublasSetMathMode;
set_stream cublasSetStream_v2;
set_workspace cublasSetWorkspace_v2;
status_text cublasGetStatusString;
gemm cublasGemmStridedBatchedEx;

/* The real one allocates device memory, which a capture forbids. */
int cublasCreate_v2(handle *made) {
    const auto held = shim::lock_driver();
    if (shim::check_no_capture() != cudaSuccess)
        return ALLOC_FAILED;
    *made = new cublasContext{shim::current_device()};
    shim::cublas().handles++;
    return SUCCESS;
}

int cublasSetMathMode(handle context, int mode) {
    context->math_mode = mode;
    return SUCCESS;
}

int cublasSetStream_v2(handle context, cudaStream_t stream) {
    context->stream = stream;
    context->workspace = nullptr;
    return SUCCESS;
}

int cublasSetWorkspace_v2(handle context, void *workspace, size_t size) {
    const auto held = shim::lock_driver();
    require(reinterpret_cast<uintptr_t>(workspace) % 256 == 0, "the workspace is misaligned");
    require(size >= LEAST_WORKSPACE, "the workspace is too small");
    require(shim::device_holding(workspace, size) == context->device,
            "the workspace is not all on the device");
    context->workspace = workspace;
    context->workspace_size = size;
    return SUCCESS;
}

const char *cublasGetStatusString(int status) {
    return status == ALLOC_FAILED ? "the resource allocation failed" : "the function failed";
}

int cublasGemmStridedBatchedEx(handle context, int left_form, int right_form, int rows, int columns,
                               int depth, const void *alpha, const void *left, int left_type,
                               int left_leading, long long left_stride, const void *right,
                               int right_type, int right_leading, long long right_stride,
                               const void *beta, void *out, int out_type, int out_leading,
                               long long out_stride, int count, int compute_type, int algorithm) {
    const auto held = shim::lock_driver();
    const ow_dtype dtype = dtype_of(out_type), factors = dtype_of(left_type);
    const auto bytes = [](const void *data) {
        return static_cast<char *>(const_cast<void *>(data));
    };
    const matrices a = {bytes(left), factors, left_form, rows, depth, left_leading, left_stride};
    const matrices b = {bytes(right), factors,       right_form,  depth,
                        columns,      right_leading, right_stride};
    const matrices c = {bytes(out), dtype, AS_IT_IS, rows, columns, out_leading, out_stride};
    for (const matrices &each : {a, b, c})
        each.check(count, context->device);
    require(shim::current_device() == context->device, "the handle is another device's");
    require(count == 1 || out_stride > 0, "the results overlap");
    const bool is_widened =
        left_type == INT8 ? out_type == INT32 : owk_size_of(factors) == 2 && out_type == FLOAT32;
    require(left_type == right_type &&
                (is_widened || (left_type == out_type && left_type != INT8 && left_type != INT32)),
            "the types do not go together");
    for (const matrices &each : {a, b})
        require(factors != OW_INT8 ||
                    (each.leading % 4 == 0 && reinterpret_cast<uintptr_t>(each.data) % 4 == 0),
                "bytes are not in aligned fours");
    require(compute_type == (dtype == OW_INT32                     ? COMPUTE_32I
                             : owk_part_dtype(dtype) == OW_FLOAT64 ? COMPUTE_64F
                                                                   : COMPUTE_32F),
            "the compute type does not suit the data");
    require(context->math_mode == NO_NARROW_SUMS, "the math mode allows narrow sums");
    require(context->workspace, "no workspace has been set since the stream");
    require(algorithm == DEFAULT_ALGORITHM, "the algorithm is unknown");
    require(!shim::is_device_address(alpha) && !shim::is_device_address(beta),
            "a scale is not on the host");
    if (shim::cublas().next_status != SUCCESS)
        return std::exchange(shim::cublas().next_status, SUCCESS);

    const ow_dtype scale = owk_size_of(dtype) < 4 ? OW_FLOAT32 : dtype;
    const auto work = [=, alpha = load(alpha, scale), beta = load(beta, scale), used = *context] {
        memset(used.workspace, shim::POISON, used.workspace_size);
        for (int64_t item = 0; item < count; item++)
            multiply(alpha, a, b, beta, c, item);
    };
    shim::cublas().products++;
    return shim::queue_on_device(context->stream, work) == cudaSuccess ? SUCCESS : EXECUTION_FAILED;
}

} // extern "C"
