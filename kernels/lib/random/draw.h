/* One call's share of a generator. A kernel that uses lib/random goes:
 *
 *     owk_draw draw;
 *     OWK_TRY(owk_begin_draw(call, args->generator, &draw));
 *     return owk_end_draw(args->generator, &draw, compute(call, draw));
 *
 * and the code that needs bits passes owk_draw_state(draw) to owk_philox. */
#pragma once

#include "kernels/lib/random/philox.h"
#include "runtime/dispatch/kernel.h"
#include "runtime/random/generator.h"

OWK_BEGIN_C

typedef struct owk_draw {
    ow_generator_state reserved;
    /* NULL unless a CUDA graph captured the call: then the graph's runs so far, on the device. */
    const uint64_t *runs;
} owk_draw;

/* `generator` is NULL for the default one, and for an operator that has no such argument. */
#define owk_begin_draw OWK_PER_TARGET(owk_begin_draw)
ow_status owk_begin_draw(owk_call *call, ow_generator *generator, owk_draw *draw);

/* Passes `status` on. A failure leaves the generator as the call found it. */
static inline ow_status owk_end_draw(ow_generator *generator, const owk_draw *draw,
                                     ow_status status) {
    if (status != OW_OK)
        owk_generator_retreat(generator, draw->reserved);
    return status;
}

/* On CUDA only a kernel may call it. A graph's first run draws what the call would have drawn
 * outside a graph, and each later one has a seed of its own. To repeat a draw, as the backward of
 * a dropout does, keep this state. */
OWK_INLINE ow_generator_state owk_draw_state(owk_draw draw) {
    if (draw.runs)
        draw.reserved.seed += (*draw.runs - 1) * UINT64_C(0xd1342543de82ef95); /* any large odd */
    return draw.reserved;
}

OWK_END_C
