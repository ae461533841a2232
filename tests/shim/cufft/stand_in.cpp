/* Stands in for cuFFT. It holds each call to cuFFT's documented rules and to Opweave's own (its
 * stream and its workspace), and transforms with plain sums when the stream gets there. Like cuFFT,
 * it ruins the input of a complex-to-real transform, and may use all of the workspace. */
#include "tests/shim/cufft/stand_in.h"

#include <complex>
#include <map>
#include <utility>

#include "kernels/lib/vendor/cufft_api.cuh"
#include "kit/shim/streams.h"
#include "runtime/tensor/element.h"

using namespace owk_cufft;

namespace {

constexpr int EXEC_FAILED = 6;
constexpr size_t WORKSPACE_SIZE = 1000;

using number = std::complex<long double>;

void require(bool holds, const char *rule) {
    if (!holds)
        shim::violation("cuFFT: %s", rule);
}

/* The input or the output. */
struct side {
    ow_dtype dtype;
    int64_t width; /* of the last dimension */
};

struct plan {
    int device = 0;
    bool allocates = true;
    std::vector<int64_t> lengths;
    int64_t rows = 0;
    side input = {}, output = {};
    cudaStream_t stream = nullptr;
    void *workspace = nullptr;

    size_t bytes_of(side s) const { return rows * s.width * owk_size_of(s.dtype); }
    bool is_to_real() const { return owk_kind_of(output.dtype) != OWK_KIND_COMPLEX; }
};

std::map<handle, plan> plans;

plan &live(handle which) {
    require(plans.count(which) > 0, "the plan does not exist");
    return plans[which];
}

/* Along the middle of [outer, length, inner]. */
void transform(std::vector<number> &values, int64_t length, int64_t inner, int direction) {
    const std::vector<number> before = values;
    std::vector<number> roots(length);
    for (int64_t k = 0; k < length; k++) {
        const number root = std::polar(1.0L, direction * 8 * atanl(1) * k / length);
        roots[k] = 4 * k % length == 0 ? number(roundl(root.real()), roundl(root.imag())) : root;
    }
    for (int64_t at = 0; at < static_cast<int64_t>(values.size()); at++) {
        const int64_t k = at / inner % length;
        values[at] = 0;
        for (int64_t j = 0; j < length; j++)
            values[at] += before[at + (j - k) * inner] * roots[j * k % length];
    }
}

/* The row of the same transform that has the opposite frequencies. */
int64_t opposite_row(const plan &p, int64_t row) {
    int64_t opposite = row, stride = 1;
    for (auto length = p.lengths.rbegin() + 1; length != p.lengths.rend(); stride *= *length++) {
        const int64_t k = row / stride % *length;
        opposite += ((*length - k) % *length - k) * stride;
    }
    return opposite;
}

void run(const plan &p, char *input, char *output, int direction) {
    const int64_t length = p.lengths.back();
    const auto read = [&](int64_t row, int64_t k) {
        std::complex<double> value;
        owk_cast_element(&value, OW_COMPLEX128,
                         input + (row * p.input.width + k) * owk_size_of(p.input.dtype),
                         p.input.dtype);
        return number(value);
    };
    std::vector<number> values(p.rows * length);
    for (int64_t row = 0; row < p.rows; row++)
        for (int64_t k = 0; k < length; k++) {
            const auto image = [&] {
                return conj(read(opposite_row(p, row), (length - k) % length));
            };
            const number value = values[row * length + k] =
                k < p.input.width ? read(row, k) : image();
            require(!p.is_to_real() || 2 * k % length != 0 || !(abs(value - image()) > 0),
                    "the spectrum of a real transform is not Hermitian");
        }
    int64_t inner = 1;
    for (auto each = p.lengths.rbegin(); each != p.lengths.rend(); inner *= *each++)
        transform(values, *each, inner, direction);
    for (int64_t at = 0; at < p.rows * p.output.width; at++) {
        const std::complex<double> value(
            values[at / p.output.width * length + at % p.output.width]);
        owk_cast_element(output + at * owk_size_of(p.output.dtype), p.output.dtype, &value,
                         OW_COMPLEX128);
    }
    memset(p.workspace, shim::POISON, WORKSPACE_SIZE);
    if (p.is_to_real())
        memset(input, shim::POISON, p.bytes_of(p.input));
}

} // namespace

shim::cufft_state &shim::cufft() {
    static cufft_state state;
    return state;
}

extern "C" {

create cufftCreate;
destroy cufftDestroy;
set_auto_allocation cufftSetAutoAllocation;
make_plan cufftMakePlanMany64;
set_stream cufftSetStream;
set_workspace cufftSetWorkArea;
execute cufftXtExec;

int cufftCreate(handle *made) {
    const auto held = shim::lock_driver();
    *made = ++shim::cufft().plans;
    plans[*made].device = shim::current_device();
    return SUCCESS;
}

int cufftDestroy(handle which) {
    const auto held = shim::lock_driver();
    const bool has_tables = !live(which).lengths.empty();
    require(!has_tables || cudaDeviceSynchronize() == cudaSuccess, "a plan is freed in a capture");
    plans.erase(which);
    shim::cufft().destroyed++;
    return SUCCESS;
}

int cufftSetAutoAllocation(handle which, int allocates) {
    const auto held = shim::lock_driver();
    live(which).allocates = allocates;
    return SUCCESS;
}

/* The real one allocates device memory for its tables, which a capture forbids. */
int cufftMakePlanMany64(handle which, int rank, long long *lengths, long long *input_sizes,
                        long long, long long, long long *output_sizes, long long, long long,
                        int type, long long batch, size_t *workspace_size) {
    const auto held = shim::lock_driver();
    plan &p = live(which);
    require(p.lengths.empty(), "a handle is planned twice");
    require(!p.allocates, "the workspace would not be Opweave's");
    require(rank >= 1 && rank <= MOST_DIMS && batch >= 1, "the rank or the batch is out of range");
    require(!input_sizes && !output_sizes, "the layout is not the basic one");
    if (shim::check_no_capture() != cudaSuccess)
        return ALLOC_FAILED;
    if (shim::cufft().next_planning != SUCCESS)
        return std::exchange(shim::cufft().next_planning, SUCCESS);
    p.lengths.assign(lengths, lengths + rank);
    const int64_t length = p.lengths.back();
    p.rows = batch;
    for (int d = 0; d < rank - 1; d++)
        p.rows *= lengths[d];
    const ow_dtype dtype = type == C2C || type == R2C || type == C2R ? OW_COMPLEX64 : OW_COMPLEX128;
    const side whole = {dtype, length}, half = {dtype, length / 2 + 1};
    const side real = {owk_part_dtype(dtype), length};
    const bool is_from_real = type == R2C || type == D2Z, is_to_real = type == C2R || type == Z2D;
    p.input = is_from_real ? real : is_to_real ? half : whole;
    p.output = is_from_real ? half : is_to_real ? real : whole;
    *workspace_size = WORKSPACE_SIZE;
    return SUCCESS;
}

int cufftSetStream(handle which, cudaStream_t stream) {
    const auto held = shim::lock_driver();
    live(which).stream = stream;
    return SUCCESS;
}

int cufftSetWorkArea(handle which, void *workspace) {
    const auto held = shim::lock_driver();
    live(which).workspace = workspace;
    return SUCCESS;
}

int cufftXtExec(handle which, void *input, void *output, int direction) {
    const auto held = shim::lock_driver();
    const plan p = live(which);
    const auto check = [&](const void *data, size_t size, size_t alignment) {
        require(reinterpret_cast<uintptr_t>(data) % alignment == 0, "an array is misaligned");
        require(shim::device_holding(data, size) == p.device, "an array is not all on the device");
    };
    const size_t pair = owk_part_dtype(p.input.dtype) == OW_FLOAT64 ? 16 : 8;
    require(shim::current_device() == p.device, "the plan is another device's");
    require(direction == FORWARD || direction == INVERSE, "the direction is unknown");
    require(input != output, "a transform in place has another layout");
    check(input, p.bytes_of(p.input), pair);
    check(output, p.bytes_of(p.output), pair);
    check(p.workspace, WORKSPACE_SIZE, 256);
    live(which).workspace = nullptr; /* it was the call's scratch */
    if (shim::cufft().next_transforming != SUCCESS)
        return std::exchange(shim::cufft().next_transforming, SUCCESS);
    shim::cufft().transforms++;
    const auto work = [=] {
        live(which);
        run(p, static_cast<char *>(input), static_cast<char *>(output), direction);
    };
    return shim::queue_on_device(p.stream, work) == cudaSuccess ? SUCCESS : EXEC_FAILED;
}

} // extern "C"
