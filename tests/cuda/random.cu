/* Draws in a graph. The generated checks hold each backend's bits to one reference. */
#include "tests/cuda/support.h"

namespace {

constexpr int REPLAYS = 3;

void draw_into(ow_generator *generator, ow_tensor *uniform, ow_tensor *tokens) {
    MUST(ow_uniform_(uniform, 0, 1, generator, nullptr));
    MUST(ow_sample_logits_out(uniform, 1, 20, 0.9, 0, generator, tokens));
}

/* The graph outlives its generator. */
std::vector<tensor> replays_from(uint64_t seed) {
    const stream own;
    const tensor uniform = empty(OW_FLOAT32, OW_INTS(16, 50), ow_cuda(0));
    const tensor tokens = empty(OW_INT64, OW_INTS(16), ow_cuda(0));
    ow_generator *generator = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    MUST(ow_generator_new(seed, &generator));
    MUST_CUDA(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal));
    draw_into(generator, uniform, tokens);
    MUST_CUDA(cudaStreamEndCapture(own, &graph));
    EXPECT(ow_generator_get_state(generator).offset == 2);
    ow_generator_release(generator);
    MUST_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));

    std::vector<tensor> drawn;
    for (int i = 0; i < REPLAYS; i++) {
        MUST_CUDA(cudaGraphLaunch(replay, own));
        drawn.push_back(packed_on(ow_cpu(), uniform));
        drawn.push_back(packed_on(ow_cpu(), tokens));
    }
    MUST_CUDA(cudaGraphExecDestroy(replay));
    MUST_CUDA(cudaGraphDestroy(graph));
    return drawn;
}

void each_replay_draws_afresh_and_a_seed_repeats_them_all() {
    const std::vector<tensor> drawn = replays_from(7), again = replays_from(7);
    for (size_t i = 0; i < drawn.size(); i++) {
        EXPECT(same_bits(drawn[i], again[i]));
        for (size_t earlier = i % 2; earlier < i; earlier += 2)
            EXPECT(!same_bits(drawn[i], drawn[earlier]));
    }
    const tensor uniform = empty(OW_FLOAT32, OW_INTS(16, 50), ow_cpu());
    const tensor tokens = empty(OW_INT64, OW_INTS(16), ow_cpu());
    MUST(ow_manual_seed(7));
    draw_into(nullptr, uniform, tokens);
    EXPECT(same_bits(uniform, drawn[0]) && same_bits(tokens, drawn[1]));
}

} // namespace

std::vector<named_check> random_checks() {
    return {{"random-graph", each_replay_draws_afresh_and_a_seed_repeats_them_all}};
}
