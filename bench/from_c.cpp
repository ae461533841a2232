/* One small call, repeated, through Opweave's C interface and through libtorch. Each function reads
 * four floats, and writes the four of its last result. from_c.py builds and loads this. */
#include <ATen/core/Tensor.h>
#include <ATen/ops/add.h>
#include <ATen/ops/from_blob.h>
#include <opweave/opweave.h>

#include <algorithm>

namespace {

constexpr int64_t SIZE = 4;

template <class Call> ow_status repeat_opweave(int count, float *input, float *output, Call call) {
    ow_tensor *x = nullptr, *result = nullptr;
    ow_status status = ow_tensor_wrap(input, OW_FLOAT32, OW_INTS(SIZE), &x);
    for (int i = 0; i < count && status == OW_OK; i++) {
        ow_tensor_release(result);
        status = call(x, &result);
    }
    if (result)
        std::copy_n(static_cast<const float *>(ow_tensor_data(result)), SIZE, output);
    ow_tensor_release(result);
    ow_tensor_release(x);
    return status;
}

template <class Call> int repeat_libtorch(int count, float *input, float *output, Call call) {
    const c10::InferenceMode without_autograd; // its fastest way
    const at::Tensor x = at::from_blob(input, {SIZE});
    at::Tensor result;
    for (int i = 0; i < count; i++)
        result = call(x);
    std::copy_n(result.const_data_ptr<float>(), SIZE, output);
    return 0;
}

} // namespace

extern "C" {

int opweave_view(int count, float *input, float *output) {
    return repeat_opweave(count, input, output, [](const ow_tensor *x, ow_tensor **result) {
        return ow_view(x, OW_INTS(2, 2), result);
    });
}

int libtorch_view(int count, float *input, float *output) {
    return repeat_libtorch(count, input, output,
                           [](const at::Tensor &x) { return x.view({2, 2}); });
}

#ifdef HAS_ADD
int opweave_add(int count, float *input, float *output) {
    return repeat_opweave(count, input, output, [](const ow_tensor *x, ow_tensor **result) {
        return ow_add_tensor(x, x, ow_int(1), result);
    });
}
#endif

int libtorch_add(int count, float *input, float *output) {
    return repeat_libtorch(count, input, output, [](const at::Tensor &x) { return at::add(x, x); });
}
}
