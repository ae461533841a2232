/* The request that every product comes down to. Each backend provides owk_gemm. */
#pragma once

#include "kernels/lib/copy/transpose.h"

OWK_BEGIN_C

enum { OWK_OUT, OWK_LEFT, OWK_RIGHT, OWK_ADDEND };

/* out = alpha * left * right + beta * addend. Left is rows x depth, and right depth x columns. */
typedef struct owk_product {
    ow_dtype dtype, out_dtype;    /* the same, except where `out` is to hold partial sums */
    int64_t rows, columns, depth; /* only the depth may be 0 */
    owk_plane matrices[OWK_MAX_OPERANDS];
    bool has_addend, is_scaled;           /* without the second, alpha and beta are 1 */
    owk_element alpha, beta;              /* of the compute type */
    bool multiplies_addend;               /* out = (left * right) * addend, entry by entry */
    ow_dtype stored_as[OWK_MAX_OPERANDS]; /* of an input that is not of `dtype`; else NONE */
} owk_product;

/* An input of another dtype is widened as it is read. The compute type holds it exactly. */
OWK_INLINE ow_dtype owk_input_dtype(const owk_product *product, int input) {
    return product->stored_as[input] != OW_DTYPE_NONE ? product->stored_as[input] : product->dtype;
}

OWK_INLINE bool owk_has_mixed_factors(const owk_product *product) {
    return product->stored_as[OWK_LEFT] != OW_DTYPE_NONE ||
           product->stored_as[OWK_RIGHT] != OW_DTYPE_NONE;
}

typedef struct owk_products {
    owk_product first;
    owk_loop batch; /* from its matrices to those of the others */
    const ow_tensor *result, *addend;
    char *workspace; /* or NULL; with it, a product on CUDA takes no scratch of its own */
    int64_t workspace_bytes;
} owk_products;

/* An operator's arguments, which its shape rule has passed. */
typedef struct owk_factors {
    const ow_tensor *left, *right, *addend;
    bool transposes_right, multiplies_addend;
    const ow_scalar *alpha, *beta; /* both, or neither */
} owk_factors;

/* False if the result is empty. */
bool owk_describe_products(const ow_tensor *result, const owk_factors *factors,
                           owk_products *products);

/* The dtype that alpha and beta are rounded to. Narrow floats scale in their compute type. */
static inline ow_dtype owk_scale_dtype(ow_dtype dtype) {
    if (owk_kind_of(dtype) == OWK_KIND_COMPLEX && owk_size_of(dtype) == 4)
        return OW_COMPLEX64;
    return owk_kind_of(dtype) == OWK_KIND_FLOAT ? owk_dtype_info(dtype).compute : dtype;
}

/* Makes it the product that gives the transpose of its result, in the same memory. */
void owk_transpose_products(owk_products *products);

#ifdef OWK_VARIANT
#define owk_gemm OWK_INSTANCE(owk_gemm)
ow_status owk_gemm(owk_call *call, owk_products *products);
#endif

OWK_END_C
