/* The products of attention, on blocks that are in the cache. The left matrix is read an entry at a
 * time, with any strides, so neither keys nor values are ever transposed. */
#pragma once

#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/math/cpu/reals.h"

/* A panel is as many columns as the registers hold of six rows. */
enum { PANEL_VECTORS = VEC_REGISTERS / 8, PANEL = PANEL_VECTORS * VEC_REALS };

/* All three are of the compute type. `result` and `right` have rows of so many whole vectors. */
typedef struct owk_block_product {
    owk_plane result, left, right;
    int64_t rows, depth, vectors;
} owk_block_product;

/* Sets the result, or adds to it. Each entry is summed in order, wherever it lies in the block. */
#define owk_multiply_tiles OWK_INSTANCE(owk_multiply_tiles)
void owk_multiply_tiles(const owk_block_product *product, bool adds);
