/* The pointwise kernels on CUDA, for one compute type.
 *
 * The general kernel takes any dtypes and strides, an element to a thread. Its reading and writing
 * are calls that all functions share, so that each instance is small. The packed kernel serves the
 * hot dtypes where they are adjacent and aligned, with 16-byte accesses.
 *
 * A `Function` has `arrays` and `parameters`, which count its inputs, and `apply`. */
#pragma once

#include "kernels/cuda/values.cuh"
#include "kernels/pointwise/engine/cuda/grid.cuh"

namespace {

struct map_item {
    char *to;
    owk_value inputs[OWK_MAP_ARRAYS];
};

OWK_DEVICE owk_value constant_of(const owk_map_grid &grid, int input) {
    return owk_word_in<owk_value>(grid.constants[input]);
}

OWK_DEVICE owk_value read_input(const owk_map_grid &grid, int input, int64_t offset) {
    const owk_map_place &place = grid.places[1 + input];
    if (!place.data)
        return constant_of(grid, input);
    const owk_value value = owk_read_value(place.data + offset, place.dtype);
    if (!place.is_rounded)
        return value;
    owk_element rounded;
    owk_write_any(reinterpret_cast<char *>(rounded.bytes), grid.common, value);
    return owk_read_any(reinterpret_cast<char *>(rounded.bytes), grid.common);
}

__device__ __attribute__((noinline)) map_item read_item(const owk_map_grid &grid, int64_t index) {
    const auto at = grid.items.offsets(index);
    map_item item = {grid.places[0].data + at.of[0], {}};
#pragma unroll
    for (int i = 0; i < OWK_MAP_ARRAYS; i++)
        if (i < grid.array_count)
            item.inputs[i] = read_input(grid, i, at.of[1 + i]);
    return item;
}

__device__ __attribute__((noinline)) void write_item(char *to, ow_dtype dtype, owk_value value) {
    owk_write_value(to, dtype, value);
}

template <class Function> OWK_DEVICE void read_parameters(const owk_map_grid &grid, owk_value *to) {
#pragma unroll
    for (int i = Function::arrays; i < Function::arrays + Function::parameters; i++)
        to[i] = constant_of(grid, i);
}

template <class Function>
__global__ void __launch_bounds__(OWK_BLOCK, OWK_FEW_BLOCKS) map_kernel(OWK_JOB owk_map_grid grid) {
    for (int64_t index = grid.begin + owk_grid_thread(); index < grid.end;
         index += owk_grid_threads()) {
        const map_item item = read_item(grid, index);
        owk_value inputs[Function::arrays + Function::parameters];
#pragma unroll
        for (int i = 0; i < Function::arrays; i++)
            inputs[i] = item.inputs[i];
        read_parameters<Function>(grid, inputs);
        write_item(item.to, grid.places[0].dtype, Function::apply(inputs));
    }
}

} // namespace

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
#include "kernels/pointwise/engine/cuda/packed.cuh"

template <class Function> static owk_map_code owk_map_code_of() {
    return {map_kernel<Function>, packed_map_kernel<Function>};
}
#else
template <class Function> static owk_map_code owk_map_code_of() {
    return {map_kernel<Function>, nullptr};
}
#endif
