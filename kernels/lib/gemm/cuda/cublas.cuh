/* Matrix products by cuBLAS, which is loaded on first use and need not be there. */
#pragma once

#include "kernels/lib/cuda/launch.cuh"
#include "kernels/lib/gemm/product.h"

/* The workspace for so many multiplications. Many get what the kernels of recent cards ask for. */
inline int64_t owk_cublas_workspace_bytes(double volume) {
    return volume < (1 << 24) ? 1 << 20 : 32 << 20;
}

constexpr int64_t OWK_VENDOR_ALIGNMENT = 256; /* of a workspace */

/* Scratch of that alignment. */
inline ow_status owk_vendor_scratch(owk_call *call, int64_t bytes, char **memory) {
    OWK_TRY(owk_scratch_for(call, bytes + OWK_VENDOR_ALIGNMENT, memory));
    *memory += -reinterpret_cast<uintptr_t>(*memory) % OWK_VENDOR_ALIGNMENT;
    return OW_OK;
}

/* `is_done` is false where cuBLAS is absent, or lacks the dtype or the layout. The products may
 * then have been transposed. */
ow_status owk_multiply_by_cublas(owk_call *call, owk_products *products, bool *is_done);
