/* The card's instructions on one thread's numbers. */
#pragma once

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.

inline unsigned __umulhi(unsigned a, unsigned b) {
    return static_cast<unsigned>(uint64_t{a} * b >> 32);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((uint64_t{high} << 32 | low) >> shift % 32);
}

/* Each of the selector's four low digits picks a byte of the two words. */
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    unsigned picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= static_cast<unsigned>(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(static_cast<unsigned>(bits)) : 32; }

inline int __clzll(long long bits) {
    return bits ? __builtin_clzll(static_cast<unsigned long long>(bits)) : 64;
}

inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }

/* Declared as a C library that has it would declare it. */
extern "C" inline float rsqrtf(float x) noexcept { return 1 / __builtin_sqrtf(x); }

/* Whatever NaN goes in, a card's float32 arithmetic gives this one. */
constexpr unsigned SHIM_CARD_NAN = 0x7fffffff;

inline float __fadd_rn(float a, float b) {
    return __builtin_isnan(a + b) ? __uint_as_float(SHIM_CARD_NAN) : a + b;
}

inline void sincospi(double x, double *sine, double *cosine) {
    const long double angle = x * 3.14159265358979323846264338327950288L;
    *sine = static_cast<double>(__builtin_sinl(angle));
    *cosine = static_cast<double>(__builtin_cosl(angle));
}

extern "C" inline double rsqrt(double x) noexcept { return 1 / __builtin_sqrt(x); }

// NOLINTEND(bugprone-reserved-identifier)
