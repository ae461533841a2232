#include "runtime/platform/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/dispatch/entry.h"
#include "runtime/dispatch/trace.h"
#include "runtime/platform/error.h"
#include "runtime/threads/quota.h"

static const char *const isa_names[] = {
    [OWK_TARGET_PORTABLE] = "portable",
    [OWK_TARGET_AVX2] = "avx2",
    [OWK_TARGET_NEON] = "neon",
    [OWK_TARGET_AVX512] = "avx512",
};

/* Of a build that has no portable kernels. */
#if defined(OWK_HAS_AVX512)
#define ONLY_ISA "AVX-512"
#else
#define ONLY_ISA "AVX2"
#endif

static owk_settings settings;
int owk_plain_target;

#if (defined(OWK_HAS_AVX2) || defined(OWK_HAS_AVX512)) && !defined(OWK_EMULATES_AVX512)
#include <cpuid.h>

static bool has_all(unsigned features, unsigned wanted) { return (features & wanted) == wanted; }

/* All that those kernels are compiled with: a virtual machine may hide any one of them.
 * __builtin_cpu_supports would link in 5 KB. */
static bool has_x86_isa(bool is_avx512) {
    /* The system must save XMM and YMM, and for AVX-512 the masks and all of ZMM too. */
    const unsigned vector_registers = is_avx512 ? 0xe6 : 0x06;
    const unsigned wider = is_avx512 ? bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL : 0;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) ||
        !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT))
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return has_all(a, vector_registers) && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           has_all(b, bit_AVX2 | bit_BMI | bit_BMI2 | wider) &&
           __get_cpuid(0x80000001, &a, &b, &c, &d) && has_all(c, bit_LZCNT);
}
#endif

/* On AMD's processors the instruction does twice the work of a fused multiply-add in the same time.
 * Intel's have it too, but it has not been timed there. */
static bool has_fast_bfloat16_pairs(void) {
#if defined(OWK_HAS_AVX512) && !defined(OWK_EMULATES_AVX512)
    unsigned a, b, c, d;
    return __get_cpuid(0, &a, &b, &c, &d) && b == signature_AMD_ebx &&
           __get_cpuid_count(7, 1, &a, &b, &c, &d) && has_all(a, bit_AVX512BF16);
#else
    return false;
#endif
}

static bool has_byte_quads(void) {
#if defined(OWK_HAS_AVX512) && !defined(OWK_EMULATES_AVX512)
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && has_all(c, bit_AVX512VNNI);
#else
    return false;
#endif
}

/* Whether it is in the build, and the processor has it. */
static bool can_run(owk_target isa) {
#if defined(OWK_HAS_PORTABLE)
    if (isa == OWK_TARGET_PORTABLE)
        return true;
#endif
#if defined(OWK_HAS_AVX2)
    if (isa == OWK_TARGET_AVX2)
        return has_x86_isa(false);
#elif defined(OWK_HAS_NEON)
    if (isa == OWK_TARGET_NEON)
        return true;
#endif
#if defined(OWK_EMULATES_AVX512)
    if (isa == OWK_TARGET_AVX512)
        return true;
#elif defined(OWK_HAS_AVX512)
    if (isa == OWK_TARGET_AVX512)
        return has_x86_isa(true);
#endif
    return false;
}

/* The last that can run is the best. */
static void choose_isa(const char *wanted) {
    owk_text offered = {""};
    bool is_chosen = false;
    for (owk_target isa = 0; isa < OWK_COUNT(isa_names); isa++) {
        if (!can_run(isa))
            continue;
        owk_append(&offered, "%s%s", offered.text[0] ? " and " : "", isa_names[isa]);
        if (!wanted || !*wanted || strcmp(wanted, isa_names[isa]) == 0) {
            settings.isa = isa;
            is_chosen = true;
        }
    }
    if (!offered.text[0])
        snprintf(settings.problem, sizeof settings.problem,
                 "this build needs " ONLY_ISA
                 ", which the processor lacks; rebuild with -Disa=all");
    else if (!is_chosen)
        snprintf(settings.problem, sizeof settings.problem,
                 "OPWEAVE_ISA is '%.32s', but this build and processor offer %.32s", wanted,
                 offered.text);
}

static void choose_threads(const char *wanted) {
    int64_t count = owk_processor_quota("");
    settings.online_processors = (int)owk_max(sysconf(_SC_NPROCESSORS_ONLN), 1);
    settings.follows_affinity = !wanted || !*wanted;
    if (!settings.follows_affinity) {
        char *end;
        count = strtol(wanted, &end, 10);
        if (*end || count < 1)
            snprintf(settings.problem, sizeof settings.problem,
                     "OPWEAVE_NUM_THREADS is '%.32s', but must be a whole number from 1", wanted);
    }
    settings.max_threads = (int)owk_min(owk_max(count, 1), OWK_MAX_THREADS);
}

static void decide(void) {
    choose_isa(getenv("OPWEAVE_ISA"));
    settings.has_fast_bfloat16_pairs = has_fast_bfloat16_pairs();
    settings.has_byte_quads = has_byte_quads();
    choose_threads(getenv("OPWEAVE_NUM_THREADS"));
    settings.is_tracing = owk_trace_start();
    if (!settings.problem[0] && !settings.is_tracing)
        __atomic_store_n(&owk_plain_target, (int)settings.isa + 1, __ATOMIC_RELAXED);
}

const owk_settings *owk_get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, decide);
    return &settings;
}

const char *ow_isa(void) { return isa_names[owk_get_settings()->isa]; }

const char *ow_version(void) { return OWK_VERSION; }
