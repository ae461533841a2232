/* <opweave/opweave.hpp>, as a program uses it. It exits with 1 after printing each check that
 * fails.
 */
#include <opweave/opweave.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

int failures = 0;
long live_blocks = 0;

#define CHECK(...) check((__VA_ARGS__), __LINE__)

void check(bool holds, int line) {
    if (!holds)
        std::fprintf(stderr, "the check on line %d failed\n", line);
    failures += !holds;
}

using Shape = std::vector<int64_t>;

template <class Call> ow_status status_of(Call call) {
    try {
        call();
    } catch (const ow::Error &error) {
        return error.status();
    }
    return OW_OK;
}

void calls_take_defaults_lists_and_numbers() {
    const auto x = ow::Tensor::of<float>({3, 1, 2, 9, 7, 8}, {2, 3});
    auto [values, indices] = ow::max(x * 2 + x, 1);
    CHECK(values.at<float>({1}) == 27 && indices.at<int>({0}) == 0);
    CHECK(ow::sum(x).at<double>() == 30 && ow::sum(x, 0).shape() == Shape{3});
    CHECK(ow::sum(x, {0, 1}, true).shape() == Shape{1, 1});
    CHECK(ow::sum_dim_intlist(x, std::nullopt, false, OW_INT8).dtype() == OW_INT8);
    CHECK(ow::std(x, {1}).at<float>({0}) == 1 && ow::std(x, false).ndim() == 0);
    CHECK(ow::zeros(std::array<int, 2>{4, 5}).numel() == 20);
    CHECK(ow::view(-x, x.shape()).at<float>({0, 0}) == -3);
    CHECK(ow::layer_norm(x, {3}, std::nullopt, ow::ones({3})).at<float>({0, 2}) == 1);
    CHECK(ow::div(x, 2, "floor").at<float>({0, 0}) == 1);
    CHECK(ow::cat({x, x, x}).shape() == Shape{6, 3});
    CHECK(ow::_local_scalar_dense(ow::full({}, std::complex<float>(1, 2)))
              .to<std::complex<double>>() == std::complex<double>(1, 2));
}

void tensors_are_shared_and_written() {
    std::array<int64_t, 4> memory = {1, 2, 3, 4};
    ow::Tensor x = ow::Tensor::wrap(memory.data(), {4}), same = x;
    same += 10;
    const std::vector<ow::Tensor> halves = ow::split_with_sizes(x, {2, 2});
    ow::_foreach_mul_(halves, {2, -1});
    ow::neg_out(halves[0], halves[0]);
    x.set({3}, 0);
    CHECK(memory == std::array<int64_t, 4>{-22, -24, -13, 0} && x.data<int64_t>() == memory.data());
    const ow::Tensor moved = std::move(same);
    CHECK(moved.get() == x.get() && ow::Tensor().is_none());
}

void failures_are_thrown() {
    const float constant[] = {1};
    const auto x = ow::Tensor::wrap(constant, {1});
    CHECK(status_of([&] { ow::sum(x, 5); }) == OW_ERROR_INDEX);
    CHECK(status_of([&] { ow::zero_(x); }) == OW_ERROR_READ_ONLY);
    CHECK(status_of([&] { x.data<double>(); }) == OW_ERROR_TYPE);
    CHECK(status_of([&] { ow::neg({}); }) == OW_ERROR_ARGUMENT);
    CHECK(status_of([&] { ow::Tensor::of<bool>({true}, {2}); }) == OW_ERROR_SHAPE);
}

void tensors_outlive_a_scope() {
    ow_scope *scope = nullptr;
    ow::throw_if_failed(ow_scope_begin(&scope));
    ow_tensor *of_c = nullptr;
    ow::throw_if_failed(ow_ones(OW_INTS(2), OW_FLOAT32, nullptr, &of_c));
    const ow::Tensor shared = ow::Tensor::share(of_c), sum = shared + shared;
    const std::vector<ow::Tensor> parts = ow::split_with_sizes(sum, {1, 1});
    ow::throw_if_failed(ow_scope_end(scope));
    CHECK(ow::add(shared, parts[1]).at<float>({0}) == 3);
}

void count_blocks() {
    const ow_allocator counting = {
        nullptr,
        [](void *, size_t size, size_t alignment, ow_device device, ow_stream stream) {
            const ow_allocator *usual = ow_default_allocator();
            live_blocks++;
            return usual->allocate(usual->context, size, alignment, device, stream);
        },
        [](void *, void *block, size_t size, size_t alignment, ow_device device, ow_stream stream) {
            const ow_allocator *usual = ow_default_allocator();
            live_blocks--;
            usual->release(usual->context, block, size, alignment, device, stream);
        }};
    ow::throw_if_failed(ow_set_allocator(&counting));
}

} // namespace

int main() try {
    count_blocks();
    calls_take_defaults_lists_and_numbers();
    tensors_are_shared_and_written();
    failures_are_thrown();
    tensors_outlive_a_scope();
    ow_trim_scratch();
    CHECK(live_blocks == 0);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
