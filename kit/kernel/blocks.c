/* The blocks of floats of <opweave/kernel.h>. */
#include "kit/kernel/casts.h"

#include "kit/kernel/host.h"

void owk_cast_run_plainly(owk_run to, owk_run from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        owk_cast_element(to.data + i * to.stride, to.dtype, from.data + i * from.stride,
                         from.dtype);
}

owk_run_cast *owk_best_run_cast(void) {
    switch (owk_attached_host->isa()) {
#ifdef OWK_HAS_AVX512
    case OWK_TARGET_AVX512: return owk_cast_run_avx512;
#elif defined(OWK_HAS_AVX2)
    case OWK_TARGET_AVX512:
#endif
#ifdef OWK_HAS_AVX2
    case OWK_TARGET_AVX2: return owk_cast_run_avx2;
#endif
#ifdef OWK_HAS_NEON
    case OWK_TARGET_NEON: return owk_cast_run_neon;
#endif
    default: return owk_cast_run_portable;
    }
}

static owk_run run_from(ow_row row, int64_t first) {
    return (owk_run){ow_element(row, first), row.stride, row.format.dtype};
}

void ow_load_floats(float *to, ow_row from, int64_t first, int64_t count) {
    if (count > 0)
        owk_best_run_cast()((owk_run){(char *)to, sizeof *to, OW_FLOAT32}, run_from(from, first),
                            count);
}

void ow_store_floats(ow_row to, int64_t first, const float *from, int64_t count) {
    if (count > 0)
        owk_best_run_cast()(run_from(to, first), (owk_run){(char *)from, sizeof *from, OW_FLOAT32},
                            count);
}
