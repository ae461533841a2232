#include "kernels/lib/selection/selection.h"
#include "runtime/tensor/scalar.h"

/* The runtime has the narrow floats' conversions already, so they are not inlined again. */
static double q_at(const owk_quantiles *quantiles, int64_t index) {
    if (!quantiles->data)
        return quantiles->only;
    const char *element = quantiles->data + index * quantiles->stride;
    switch (quantiles->dtype) {
    case OW_FLOAT32: return owk_load_double(element, OW_FLOAT32);
    case OW_FLOAT64: return owk_load_double(element, OW_FLOAT64);
    default: return owk_scalar_from_element(element, quantiles->dtype).as.real;
    }
}

int64_t owk_quantile_rank_on_host(const owk_quantiles *quantiles, int64_t pick, int64_t numbers) {
    const owk_quantiles one = {.only = q_at(quantiles, pick / 2), .method = quantiles->method};
    return owk_quantile_rank(&one, pick, numbers);
}
