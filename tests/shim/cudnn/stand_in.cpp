/* Stands in for cuDNN. It holds each call to cuDNN's documented rules and to Opweave's own (dense
 * tensors, its stream, no TF32, an algorithm that adds in order), and convolves with plain loops
 * when the stream gets there. It ranks the algorithms that Opweave must pass over first. It has
 * none for an odd number of filters, so that the generated checks reach Opweave's own kernels too.
 */
#include "tests/shim/cudnn/stand_in.h"

#include <utility>
#include <vector>

#include "kernels/lib/vendor/cudnn_api.cuh"
#include "kit/shim/streams.h"
#include "runtime/tensor/element.h"

using namespace owk_cudnn;

struct cudnnContext {
    int device;
    cudaStream_t stream = nullptr;
};

namespace {

constexpr int EXECUTION_FAILED = 5000, UNORDERED = 0, WINOGRAD = 5;
constexpr size_t WORKSPACE = 1000;

void require(bool holds, const char *rule) {
    if (!holds)
        shim::violation("cuDNN: %s", rule);
}

enum kind { TENSOR, FILTER, CONVOLUTION };
enum role { FEATURES, IMAGE, WEIGHT, ROLES };

struct description {
    kind is;
    int type = -1, math = DEFAULT_MATH, groups = 1;
    std::vector<int> shape = {}, strides = {}, padding = {}, dilation = {};

    ow_dtype dtype() const {
        require(type == FLOAT16 || type == BFLOAT16 || type == FLOAT32 || type == FLOAT64,
                "a type is unknown");
        return type == FLOAT16    ? OW_FLOAT16
               : type == BFLOAT16 ? OW_BFLOAT16
               : type == FLOAT32  ? OW_FLOAT32
                                  : OW_FLOAT64;
    }

    int64_t count(size_t first = 0) const {
        int64_t product = 1;
        for (size_t d = first; d < shape.size(); d++)
            product *= shape[d];
        return product;
    }

    std::vector<int> dense_strides(int format) const {
        std::vector<int> dense(shape.size(), static_cast<int>(count(1)));
        for (size_t d = 1; d < shape.size(); d++)
            dense[d] = static_cast<int>(format == CHANNELS_FIRST ? count(d + 1)
                                        : d == 1                 ? 1
                                                                 : count(d + 1) * shape[1]);
        return dense;
    }
};

description &described(descriptor given, kind is) {
    description &own = *static_cast<description *>(given);
    require(own.is == is, "a descriptor is of another kind");
    return own;
}

int make(descriptor *made, kind is) {
    const auto held = shim::lock_driver();
    *made = new description{is};
    shim::cudnn().descriptors++;
    return SUCCESS;
}

int destroy(descriptor given, kind is) {
    const auto held = shim::lock_driver();
    delete &described(given, is);
    shim::cudnn().descriptors--;
    return SUCCESS;
}

struct problem {
    description of[ROLES], window;

    problem(descriptor features, descriptor image, descriptor weight, descriptor convolution)
        : of{described(features, TENSOR), described(image, TENSOR), described(weight, FILTER)},
          window(described(convolution, CONVOLUTION)) {
        const std::vector<int> &y = of[FEATURES].shape, &x = of[IMAGE].shape, &w = of[WEIGHT].shape;
        bool in_format[] = {true, true};
        for (const description &each : of) {
            require(each.shape.size() == window.padding.size() + 2, "the ranks differ");
            require(each.type == of[IMAGE].type, "the types differ");
            for (const int format : {CHANNELS_FIRST, CHANNELS_LAST})
                in_format[format] &= each.strides == each.dense_strides(format);
        }
        require(in_format[0] || in_format[1], "the tensors are not dense in one format");
        require(y[0] == x[0] && y[1] == w[0] && x[1] == w[1] * window.groups &&
                    w[0] % window.groups == 0,
                "the batches or the channels do not match");
        for (size_t d = 0; d < window.padding.size(); d++) {
            const int room = x[d + 2] + 2 * window.padding[d] - (w[d + 2] - 1) * window.dilation[d];
            require(room > 0 && y[d + 2] == (room - 1) / window.strides[d] + 1,
                    "the features' size does not follow from the image's");
        }
        require(window.type == (of[IMAGE].type == FLOAT64 ? FLOAT64 : FLOAT32),
                "the compute type does not suit the data");
        require(of[IMAGE].type != FLOAT32 || window.math == FMA_ONLY, "the math allows TF32");
    }

    /* The offsets of a position and a tap in each tensor. False for padding. */
    bool locate(int64_t position, int64_t tap, int64_t *at) const {
        for (size_t d = window.padding.size(); d-- > 0;) {
            const int64_t p = position % of[FEATURES].shape[d + 2],
                          t = tap % of[WEIGHT].shape[d + 2];
            const int64_t index[] = {
                p, p * window.strides[d] + t * window.dilation[d] - window.padding[d], t};
            if (index[IMAGE] < 0 || index[IMAGE] >= of[IMAGE].shape[d + 2])
                return false;
            for (int i = 0; i < ROLES; i++)
                at[i] += index[i] * of[i].strides[d + 2];
            position /= of[FEATURES].shape[d + 2];
            tap /= of[WEIGHT].shape[d + 2];
        }
        return true;
    }

    /* Adds each product of two of the tensors to the third. */
    void add_products(std::vector<double> *values, role finds) const {
        const int64_t filters = of[WEIGHT].shape[0], channels = of[WEIGHT].shape[1];
        const int a = (finds + 1) % ROLES, b = (finds + 2) % ROLES;
        for (int64_t i = 0; i < of[FEATURES].count(2) * of[WEIGHT].count(2); i++) {
            int64_t first[ROLES] = {};
            if (!locate(i / of[WEIGHT].count(2), i % of[WEIGHT].count(2), first))
                continue;
            for (int64_t j = 0; j < of[IMAGE].shape[0] * filters * channels; j++) {
                const int64_t n = j / channels / filters, f = j / channels % filters,
                              c = j % channels;
                const int64_t index[ROLES][2] = {
                    {n, f}, {n, f / (filters / window.groups) * channels + c}, {f, c}};
                const auto at = [&](int role) -> double & {
                    return values[role][first[role] + index[role][0] * of[role].strides[0] +
                                        index[role][1] * of[role].strides[1]];
                };
                at(finds) += at(a) * at(b);
            }
        }
    }
};

double load(const void *from, ow_dtype dtype) {
    double value;
    owk_cast_element(&value, OW_FLOAT64, from, dtype);
    return value;
}

int rank(const problem &own, role finds, int most, int *count, ranked_algorithm *ranked) {
    const auto held = shim::lock_driver();
    const int status = own.of[WEIGHT].shape[0] % 2 ? NOT_SUPPORTED : SUCCESS;
    require(most >= 3, "there is too little room for the algorithms");
    ranked[0] = {WINOGRAD, SUCCESS, 0, 0, DETERMINISTIC, DEFAULT_MATH, {}};
    ranked[1] = {UNORDERED, finds == FEATURES ? NOT_SUPPORTED : SUCCESS, 0, 0, 0, DEFAULT_MATH, {}};
    ranked[2] = {BACKWARD_IN_ORDER, status, 0, WORKSPACE, DETERMINISTIC, DEFAULT_MATH, {}};
    *count = 3;
    shim::cudnn().rankings++;
    return SUCCESS;
}

int give_size(const problem &, size_t *size) {
    *size = WORKSPACE;
    return SUCCESS;
}

struct pointers {
    const void *of[ROLES], *alpha, *beta;
    void *workspace;
};

int queue(handle context, const problem &own, role finds, int algorithm, size_t size, pointers at) {
    const auto held = shim::lock_driver();
    const ow_dtype dtype = own.of[IMAGE].dtype(), scale = own.window.dtype();
    const int64_t width = owk_size_of(dtype);
    require(shim::current_device() == context->device, "the handle is another device's");
    require(algorithm == BACKWARD_IN_ORDER, "the algorithm does not add in order");
    require(size >= WORKSPACE && reinterpret_cast<uintptr_t>(at.workspace) % 16 == 0 &&
                shim::device_holding(at.workspace, size) == context->device,
            "the workspace is too small, misaligned or not all on the device");
    for (int i = 0; i < ROLES; i++)
        require(reinterpret_cast<uintptr_t>(at.of[i]) % 16 == 0 &&
                    shim::device_holding(at.of[i], own.of[i].count() * width) == context->device,
                "a tensor is misaligned, or not all on the device");
    require(load(at.alpha, scale) == 1, "alpha is not 1");
    if (shim::cudnn().next_status != SUCCESS)
        return std::exchange(shim::cudnn().next_status, SUCCESS);

    const auto work = [=, beta = load(at.beta, scale)] {
        memset(at.workspace, shim::POISON, size);
        std::vector<double> values[ROLES];
        for (int i = 0; i < ROLES; i++)
            for (int64_t j = 0; j < own.of[i].count(); j++) {
                const char *from = static_cast<const char *>(at.of[i]) + j * width;
                values[i].push_back(i != finds  ? load(from, dtype)
                                    : beta == 0 ? 0
                                                : beta * load(from, dtype));
            }
        own.add_products(values, finds);
        char *result = static_cast<char *>(const_cast<void *>(at.of[finds]));
        for (int64_t j = 0; j < own.of[finds].count(); j++)
            owk_cast_element(result + j * width, dtype, &values[finds][j], OW_FLOAT64);
    };
    shim::cudnn().passes++;
    return shim::queue_on_device(context->stream, work) == cudaSuccess ? SUCCESS : EXECUTION_FAILED;
}

std::vector<int> list_of(const int *values, int count, int least) {
    for (int i = 0; i < count; i++)
        require(values[i] >= least, "a size, a stride or a padding is too small");
    return {values, values + count};
}

} // namespace

shim::cudnn_state &shim::cudnn() {
    static cudnn_state state;
    return state;
}

extern "C" {

/* The real one allocates device memory, which a capture forbids. */
int cudnnCreate(handle *made) {
    const auto held = shim::lock_driver();
    if (shim::check_no_capture() != cudaSuccess)
        return DEVICE_ALLOCATION_FAILED;
    *made = new cudnnContext{shim::current_device()};
    shim::cudnn().handles++;
    return SUCCESS;
}

int cudnnSetStream(handle context, cudaStream_t stream) {
    context->stream = stream;
    return SUCCESS;
}

const char *cudnnGetErrorString(int status) {
    return status == DEVICE_ALLOCATION_FAILED ? "no device memory" : "a failure";
}

int cudnnCreateTensorDescriptor(descriptor *made) { return make(made, TENSOR); }
int cudnnCreateFilterDescriptor(descriptor *made) { return make(made, FILTER); }
int cudnnCreateConvolutionDescriptor(descriptor *made) { return make(made, CONVOLUTION); }
int cudnnDestroyTensorDescriptor(descriptor given) { return destroy(given, TENSOR); }
int cudnnDestroyFilterDescriptor(descriptor given) { return destroy(given, FILTER); }
int cudnnDestroyConvolutionDescriptor(descriptor given) { return destroy(given, CONVOLUTION); }

int cudnnSetTensorNdDescriptor(descriptor given, int type, int ndim, const int *shape,
                               const int *strides) {
    description &own = described(given, TENSOR);
    own.type = type;
    own.shape = list_of(shape, ndim, 1);
    own.strides = list_of(strides, ndim, 1);
    return SUCCESS;
}

int cudnnSetFilterNdDescriptor(descriptor given, int type, int format, int ndim, const int *shape) {
    description &own = described(given, FILTER);
    own.type = type;
    own.shape = list_of(shape, ndim, 1);
    own.strides = own.dense_strides(format);
    return SUCCESS;
}

int cudnnSetConvolutionNdDescriptor(descriptor given, int dims, const int *padding,
                                    const int *stride, const int *dilation, int mode, int type) {
    require(dims == 2 || dims == 3, "space has neither 2 nor 3 dimensions");
    require(mode == CROSS_CORRELATION, "the mode flips the weight");
    description &own = described(given, CONVOLUTION);
    own.type = type;
    own.padding = list_of(padding, dims, 0);
    own.strides = list_of(stride, dims, 1);
    own.dilation = list_of(dilation, dims, 1);
    return SUCCESS;
}

int cudnnSetConvolutionGroupCount(descriptor given, int groups) {
    described(given, CONVOLUTION).groups = groups;
    return SUCCESS;
}

int cudnnSetConvolutionMathType(descriptor given, int math) {
    described(given, CONVOLUTION).math = math;
    return SUCCESS;
}

/* A pass's three functions. Its tensors are a, b and c, in the order that it takes them. */
#define DEFINE_PASS(name, finds, y, x, w)                                                          \
    int cudnnGetConvolution##name##Algorithm_v7(handle, descriptor a, descriptor b,                \
                                                descriptor window, descriptor c, int most,         \
                                                int *count, ranked_algorithm *ranked) {            \
        return rank({y, x, w, window}, finds, most, count, ranked);                                \
    }                                                                                              \
    int cudnnGetConvolution##name##WorkspaceSize(                                                  \
        handle, descriptor a, descriptor b, descriptor window, descriptor c, int, size_t *size) {  \
        return give_size({y, x, w, window}, size);                                                 \
    }                                                                                              \
    int cudnnConvolution##name(handle context, const void *alpha, descriptor a, const void *at_a,  \
                               descriptor b, const void *at_b, descriptor window, int algorithm,   \
                               void *workspace, size_t size, const void *beta, descriptor c,       \
                               void *at_c) {                                                       \
        return queue(context, {y, x, w, window}, finds, algorithm, size,                           \
                     {{at_##y, at_##x, at_##w}, alpha, beta, workspace});                          \
    }

DEFINE_PASS(Forward, FEATURES, c, a, b)
DEFINE_PASS(BackwardData, IMAGE, b, c, a)
DEFINE_PASS(BackwardFilter, WEIGHT, b, a, c)

} // extern "C"
