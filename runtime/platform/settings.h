/* What is decided once for the process, from the processor and the environment. */
#pragma once

#include "runtime/platform/base.h"

OWK_BEGIN_C

/* What kernels are compiled for: a row of each dispatch table. */
typedef enum owk_target {
    OWK_TARGET_PORTABLE,
    OWK_TARGET_AVX2,
    OWK_TARGET_NEON,
    OWK_TARGET_CUDA,
    OWK_TARGET_AVX512,
    OWK_TARGET_COUNT,
} owk_target;

#define OWK_MAX_THREADS 256

typedef struct owk_settings {
    owk_target isa;
    bool has_fast_bfloat16_pairs; /* with AVX-512: see kernels/lib/gemm/cpu/pairs.h */
    bool has_byte_quads;          /* and quads.h */
    int online_processors;
    int max_threads;
    bool follows_affinity; /* which may lower max_threads; not with OPWEAVE_NUM_THREADS */
    bool is_tracing;
    char problem[160]; /* with the environment, which every operator then reports; else "" */
} owk_settings;

const owk_settings *owk_get_settings(void);

OWK_END_C
