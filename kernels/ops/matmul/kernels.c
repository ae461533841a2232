/* Each operator as the one request. Every backend compiles this file. */
#include "kernels/lib/gemm/product.h"
#include "matmul_kernels.h"

static ow_status multiply(owk_call *call, owk_factors factors) {
    owk_products products;
    if (!owk_describe_products(owk_result(call, 0), &factors, &products))
        return OW_OK;
    return owk_gemm(call, &products);
}

ow_status OWK_KERNEL(mm)(owk_call *call, const owk_mm_args *args) {
    return multiply(call, (owk_factors){.left = args->self, .right = args->mat2});
}

ow_status OWK_KERNEL(bmm)(owk_call *call, const owk_bmm_args *args) {
    return multiply(call, (owk_factors){.left = args->self, .right = args->mat2});
}

ow_status OWK_KERNEL(addmm)(owk_call *call, const owk_addmm_args *args) {
    return multiply(call, (owk_factors){args->mat1, args->mat2, args->self, .alpha = &args->alpha,
                                        .beta = &args->beta});
}

ow_status OWK_KERNEL(matmul)(owk_call *call, const owk_matmul_args *args) {
    return multiply(call, (owk_factors){.left = args->self, .right = args->other});
}

ow_status OWK_KERNEL(linear)(owk_call *call, const owk_linear_args *args) {
    return multiply(call,
                    (owk_factors){args->input, args->weight, args->bias, .transposes_right = true});
}

ow_status OWK_KERNEL(int_mm)(owk_call *call, const owk_int_mm_args *args) {
    return multiply(call, (owk_factors){.left = args->self, .right = args->mat2});
}

ow_status OWK_KERNEL(weight_int8pack_mm)(owk_call *call, const owk_weight_int8pack_mm_args *args) {
    return multiply(call, (owk_factors){args->self, args->mat2, args->scales,
                                        .transposes_right = true, .multiplies_addend = true});
}
