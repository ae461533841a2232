/* What an outside library's generated code shares with the kit that is linked into it. */
#pragma once

#include <opweave/kernel.h>

#include "runtime/plugin/attachment.h"

/* The numbers that attachment.h gives. */
enum {
    OWK_TARGET_PORTABLE,
    OWK_TARGET_AVX2,
    OWK_TARGET_NEON,
    OWK_TARGET_CUDA,
    OWK_TARGET_AVX512,
    OWK_TARGET_COUNT
};
enum { OWK_PROMOTION_ARITHMETIC = 1, OWK_PROMOTION_COMPARISON, OWK_PROMOTION_WIDENING };

struct ow_context {
    const owk_outside_call *checked;
    const owk_outside_operator *op;
    uint32_t stated; /* a bit for each result */
    struct {
        ow_tensor **data;
        size_t size;
    } lists[16]; /* as many as a schema may have results */
};

/* Generated. */
extern const ow_registry owk_outside_registry;

extern const owk_host *owk_claimant, *owk_attached_host;

/* Starts a call. If no copy of Opweave has the registry, the one that the program links gets it. */
ow_status owk_run_outside(const owk_outside_operator *op, const void *args,
                          ow_tensor *const *outputs, ow_value *results);

/* A result that the caller discards. With no host there is none. */
static inline void owk_release(ow_value *result) {
    if (result->type != OW_TYPE_NONE)
        owk_attached_host->value_release(result);
}

/* Ends a call: a result that was never stated is an error. */
ow_status owk_check_stated(const ow_context *call);
