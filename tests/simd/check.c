/* Checks each function of the vector layer against scalar code, for one instruction set. It has a
 * main of its own, so that it also runs cross-compiled, where there is no Criterion. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/lib/simd/sums.h"

enum { ROUNDS = 4000, EXIT_SKIPPED = 77 };

static int failures;
static char *edge; /* of the memory that may be touched */

static void expect(bool holds, const char *function, int size) {
    if (!holds && failures++ < 10)
        fprintf(stderr, "%s: %s is wrong for lanes of %d bytes\n", ISA, function, size);
}

static bool same(vec_u8 found, const void *wanted) {
    return memcmp((const char *)&found, wanted, VEC_BYTES) == 0;
}

static uint32_t random_bits(void) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(state >> 32);
}

static uint64_t random_word(void) {
    const uint64_t high = random_bits();
    return high << 32 | random_bits();
}

static uint64_t low_bits(int count) { return count ? UINT64_MAX >> (64 - count) : 0; }

/* Mostly the bytes at which signs and carries go wrong. */
static vec_u8 random_vector(void) {
    static const uint8_t edges[] = {0x00, 0x7f, 0x80, 0xff};
    vec_u8 vector = {0};
    for (int i = 0; i < VEC_BYTES; i++)
        vector[i] = random_bits() % 4 ? edges[random_bits() % 4] : (uint8_t)random_bits();
    return vector;
}

static int64_t signed_lane(vec_u8 vector, int lane, int size) {
    int64_t value = 0;
    memcpy((char *)&value + 8 - size, (char *)&vector + lane * size, (size_t)size);
    return value >> (64 - 8 * size);
}

static vec_u8 lanes_of(uint64_t bits, int size) {
    vec_u8 mask = {0};
    for (int i = 0; i < VEC_BYTES; i++)
        mask[i] = bits >> i / size & 1 ? 0xff : 0;
    return mask;
}

static void check_loads_and_sums(void) {
    const vec_u8 a = random_vector(), b = random_vector();
    char memory[3 * VEC_BYTES + 1] = {0};
    vec_store_bytes(memory + 1, a);
    vec_store_bytes(memory + 1 + 2 * VEC_BYTES, b);
    expect(same(a, memory + 1), "vec_store_bytes", 1);
    expect(same(vec_load_bytes(memory + 1), &a), "vec_load_bytes", 1);
    vec_store_bytes(memory + 1 + VEC_BYTES, ~b);
    const char *last = memory + 1 + 3 * VEC_BYTES - 16;
    const vec_u8 pieces = vec_load_pieces(last, -17, VEC_BYTES / 16),
                 half = vec_load_pieces(last, -17, (VEC_BYTES + 16) / 32);
    for (int i = 0; i < VEC_BYTES; i++) {
        const uint8_t wanted = (uint8_t)last[i % 16 - i / 16 * 17];
        expect(pieces[i] == wanted && (i >= VEC_BYTES / 2 || half[i] == wanted), "vec_load_pieces",
               1);
    }

    int64_t sum = 0;
    for (int i = 0; i < VEC_BYTES; i++)
        sum += a[i];
    expect(vec_sum_bytes(a) == sum, "vec_sum_bytes", 1);
    expect(vec_sum_bytes(lanes_of(UINT64_MAX, 1)) == 255 * VEC_BYTES, "vec_sum_bytes", 1);
}

OWK_INLINE void check_interleaving(const int size) {
    const vec_u8 a = random_vector(), b = random_vector();
    uint8_t low[VEC_BYTES], high[VEC_BYTES];
    for (int i = 0; i < VEC_BYTES; i++) {
        const int lane = i % 16 / size, from = i / 16 * 16 + lane / 2 * size + i % size;
        low[i] = lane % 2 ? b[from] : a[from];
        high[i] = lane % 2 ? b[from + 8] : a[from + 8];
    }
    expect(same(vec_interleave_low(a, b, size), low), "vec_interleave_low", size);
    expect(same(vec_interleave_high(a, b, size), high), "vec_interleave_high", size);
}

OWK_INLINE void check_extremes(const int size) {
    const vec_u8 a = random_vector(), b = random_vector();
    const uint64_t less = vec_mask_bits(vec_less(a, b, size), size);
    const vec_u8 partly_a = vec_select(vec_less(a, b, size), a, b, size);
    const uint64_t equal = vec_mask_bits(vec_equal(a, partly_a, size), size);
    const vec_u8 least = vec_min(a, b, size), greatest = vec_max(a, b, size);
    for (int lane = 0; lane < VEC_BYTES / size; lane++) {
        const int64_t x = signed_lane(a, lane, size), y = signed_lane(b, lane, size);
        expect(signed_lane(least, lane, size) == owk_min(x, y), "vec_min", size);
        expect(signed_lane(greatest, lane, size) == owk_max(x, y), "vec_max", size);
        expect((less >> lane & 1) == (x < y), "vec_less", size);
        expect((equal >> lane & 1) == (x <= y), "vec_equal", size);
    }
}

OWK_INLINE void check_signs(const int size) {
    const vec_u8 signs = random_vector();
    vec_u8 magnitudes = random_vector(), wanted;
    for (int lane = 0; lane < VEC_BYTES / size; lane++) {
        const int64_t sign = signed_lane(signs, lane, size);
        const uint64_t magnitude = sign ? (uint64_t)signed_lane(magnitudes, lane, size) : 0;
        const uint64_t result = sign < 0 ? -magnitude : magnitude;
        memcpy((char *)&magnitudes + lane * size, &magnitude, (size_t)size);
        memcpy((char *)&wanted + lane * size, &result, (size_t)size);
    }
    expect(same(vec_apply_sign(magnitudes, signs, size), &wanted), "vec_apply_sign", size);
}

OWK_INLINE void check_masks(uint64_t bits, const int size) {
    const vec_u8 lanes = lanes_of(bits, size), yes = random_vector(), no = random_vector();
    const vec_mask mask = vec_mask_of(lanes, size);
    expect(vec_mask_bits(mask, size) == bits, "vec_mask_bits", size);
    expect(same(vec_mask_lanes(mask, size), &lanes), "vec_mask_lanes", size);
    const vec_u8 kept = yes & ~lanes;
    expect(same(vec_zero_where(mask, yes, size), &kept), "vec_zero_where", size);
    expect(vec_any(mask) == (bits != 0), "vec_any", size);
    expect(vec_count(mask, size) == __builtin_popcountll(bits), "vec_count", size);
    expect(vec_mask_bits(vec_mask_not(mask, size), size) == (bits ^ low_bits(VEC_BYTES / size)),
           "vec_mask_not", size);
    const vec_u8 counted = vec_subtract(vec_count_where(yes, mask, size), yes, size);
    for (int lane = 0; lane < VEC_BYTES / size; lane++)
        expect(signed_lane(counted, lane, size) == (int64_t)(bits >> lane & 1), "vec_count_where",
               size);

    uint8_t picked[VEC_BYTES];
    for (int i = 0; i < VEC_BYTES; i++)
        picked[i] = lanes[i] ? yes[i] : no[i];
    expect(same(vec_select(mask, yes, no, size), picked), "vec_select", size);

    uint8_t *flags = (uint8_t *)edge - VEC_BYTES / size;
    for (int lane = 0; lane < VEC_BYTES / size; lane++)
        flags[lane] = lanes[lane * size];
    expect(same(vec_widen_mask(flags, size), &lanes), "vec_widen_mask", size);
    memcpy(flags, &yes, (size_t)(VEC_BYTES / size));
    const vec_u8 spread = vec_widen_mask(flags, size);
    const uint64_t nonzero = vec_mask_bits(vec_nonzero_flags(flags, size), size);
    for (int lane = 0; lane < VEC_BYTES / size; lane++) {
        expect(spread[lane * size] == flags[lane], "vec_widen_mask", size);
        expect((nonzero >> lane & 1) == (flags[lane] != 0), "vec_nonzero_flags", size);
    }
}

OWK_INLINE void check_narrowing(const int size) {
    const vec_u8 bytes = random_vector();
    uint8_t lanes[8 * VEC_BYTES] = {0};
    for (int i = 0; i < VEC_BYTES; i++)
        lanes[i * size] = bytes[i];
    vec_u8 wide[8];
    memcpy(wide, lanes, sizeof wide);
    expect(same(vec_low_bytes(wide, size), &bytes), "vec_low_bytes", size);

    const uint64_t bits = random_word() & low_bits(VEC_BYTES);
    vec_mask masks[8];
    for (int i = 0; i < size; i++)
        masks[i] = vec_mask_of(lanes_of(bits >> i * (VEC_BYTES / size), size), size);
    expect(vec_group_bits(masks, size) == bits, "vec_group_bits", size);
}

/* Up against the edge, so that a wider access faults. */
OWK_INLINE void check_parts(const int size) {
    const int count = (int)(random_bits() % (VEC_BYTES / size + 1)), bytes = count * size;
    const vec_u8 lanes = random_vector();
    vec_u8 wanted = {0};
    memcpy(&wanted, &lanes, (size_t)bytes);
    expect(vec_mask_bits(vec_first_lanes(count, size), size) == low_bits(count), "vec_first_lanes",
           size);
    vec_store_first(edge - bytes, lanes, count, size);
    expect(memcmp(edge - bytes, &lanes, (size_t)bytes) == 0, "vec_store_first", size);
    expect(same(vec_load_first(edge - bytes, count, size), &wanted), "vec_load_first", size);

    char copy[VEC_BYTES] = {0};
    vec_copy_short(copy, edge - bytes, bytes);
    expect(same(wanted, copy), "vec_copy_short", size);
}

OWK_INLINE void check_moves(uint64_t bits, const int size) {
    const int count = VEC_BYTES / size, chosen = __builtin_popcountll(bits);
    const vec_u8 lanes = random_vector(), numbers = random_vector();
    const vec_u8 permuted = vec_permute(lanes, numbers, size);
    char parted[VEC_BYTES], *stored = edge - VEC_BYTES;
    for (int lane = 0, front = 0, back = chosen; lane < count; lane++) {
        expect(signed_lane(vec_lane_numbers(size), lane, size) == lane, "vec_lane_numbers", size);
        expect(signed_lane(permuted, lane, size) ==
                   signed_lane(lanes, numbers[lane * size] % count, size),
               "vec_permute", size);
        memcpy(parted + (bits >> lane & 1 ? front++ : back++) * size,
               (const char *)&lanes + lane * size, (size_t)size);
    }
    const vec_mask mask = vec_mask_of(lanes_of(bits, size), size);
    expect(vec_compress_store(stored, lanes, mask, size) == chosen &&
               memcmp(stored, parted, (size_t)chosen * size) == 0,
           "vec_compress_store", size);
    if (size < 4)
        return;
    expect(same(vec_partition(lanes, mask, size), parted), "vec_partition", size);

    /* The same lanes as were permuted, counted back from the edge. */
    vec_store_bytes(stored, lanes);
    const vec_u8 indices = size == 4 ? (vec_u8)((vec_u32)numbers | -(uint32_t)count)
                                     : (vec_u8)((vec_u64)numbers | -(uint64_t)count);
    expect(same(vec_gather(edge, indices, size), &permuted), "vec_gather", size);
}

static bool has_float(vec_u8 lanes, int lane, double wanted, int size) {
    const double given = size == 4 ? ((vec_f32)lanes)[lane] : ((vec_f64)lanes)[lane];
    return given == wanted || (isnan(given) && isnan(wanted));
}

OWK_INLINE void check_float_comparisons(const int size) {
    const vec_u8 a = random_vector(), b = random_vector();
    const uint64_t less = vec_mask_bits(vec_less_floats(a, b, size), size),
                   nans = vec_mask_bits(vec_is_nan(a, size), size),
                   equal = vec_mask_bits(vec_equal_floats(a, b, size), size),
                   itself = vec_mask_bits(vec_equal_floats(a, a, size), size);
    for (int lane = 0; lane < VEC_BYTES / size; lane++) {
        const double x = size == 4 ? ((vec_f32)a)[lane] : ((vec_f64)a)[lane];
        const double y = size == 4 ? ((vec_f32)b)[lane] : ((vec_f64)b)[lane];
        expect((less >> lane & 1) == (x < y), "vec_less_floats", size);
        expect((nans >> lane & 1) == (isnan(x) != 0), "vec_is_nan", size);
        expect((vec_mask_bits(vec_unordered(a, b, size), size) >> lane & 1) ==
                   (isnan(x) || isnan(y)),
               "vec_unordered", size);
        expect((equal >> lane & 1) == (x == y), "vec_equal_floats", size);
        expect((itself >> lane & 1) == !isnan(x), "vec_equal_floats", size);
        const double root = size == 4 ? sqrtf((float)x) : sqrt(x);
        expect(has_float(vec_sqrt_floats(a, size), lane, root, size), "vec_sqrt_floats", size);
        if (isnan(y))
            continue;
        expect(has_float(vec_floats_at_most(a, b, size), lane, x > y ? y : x, size),
               "vec_floats_at_most", size);
        expect(has_float(vec_floats_at_least(a, b, size), lane, x < y ? y : x, size),
               "vec_floats_at_least", size);
    }
}

OWK_INLINE void check_conversions(const ow_dtype dtype) {
    const int size = owk_size_of(dtype), count = (int)(random_bits() % (VEC_FLOATS + 1));
    const vec_f32 values = (vec_f32)random_vector();
    char *first = edge - count * size, narrow[VEC_BYTES];
    float wide[VEC_FLOATS] = {0};
    for (int i = 0; i < count; i++) {
        owk_cast_element(narrow + i * size, dtype, (const char *)&values + i * 4, OW_FLOAT32);
        owk_cast_element(wide + i, OW_FLOAT32, narrow + i * size, dtype);
    }
    vec_store_first_floats(first, dtype, values, count);
    expect(memcmp(first, narrow, (size_t)count * size) == 0, "vec_store_first_floats", size);
    expect(same((vec_u8)vec_load_first_floats(first, dtype, count), wide), "vec_load_first_floats",
           size);
}

OWK_INLINE void check_swaps(const int size) {
    const vec_u8 lanes = random_vector();
#pragma GCC unroll 4
    for (int distance = 1; distance < VEC_BYTES / size; distance *= 2) {
        const vec_u8 swapped = vec_swap_lanes(lanes, distance, size);
        for (int lane = 0; lane < VEC_BYTES / size; lane++)
            expect(signed_lane(swapped, lane, size) == signed_lane(lanes, lane ^ distance, size),
                   "vec_swap_lanes", size);
    }
}

/* Whole numbers, so that integers can check them. The terms' sums need more than a double. */
OWK_INLINE void check_sums(const ow_dtype dtype) {
    const int64_t size = owk_size_of(dtype);
    char *first = edge - VEC_DOUBLES * size;
    double small[VEC_DOUBLES];
    int64_t sum = 0, long_sum = 0;
    for (int i = 0; i < VEC_DOUBLES; i++) {
        small[i] = (int8_t)random_bits();
        owk_cast_element(first + i * size, dtype, small + i, OW_FLOAT64);
        sum += (int64_t)small[i];
        long_sum += (int64_t)small[i] * ((INT64_C(1) << 52) + 1);
    }
    const vec_f64 loaded = vec_load_doubles(first, dtype);
    expect(same((vec_u8)loaded, small), "vec_load_doubles", (int)size);
    expect(vec_sum_lanes(loaded)[1] == (double)sum, "vec_sum_lanes", 8);
    const vec_compensated total = vec_compensated_sum_lanes(vec_two_sum(loaded, loaded * 0x1p52));
    expect((int64_t)total.high[0] + (int64_t)total.low[0] == long_sum, "vec_compensated_sum_lanes",
           8);
    if (dtype != OW_BFLOAT16) {
        vec_store_doubles(first, dtype, -loaded);
        expect(same((vec_u8)-vec_load_doubles(first, dtype), small), "vec_store_doubles",
               (int)size);
    }
}

OWK_INLINE void check_lanes(uint64_t bits, const int size) {
    bits &= low_bits(VEC_BYTES / size);
    check_interleaving(size);
    check_extremes(size);
    check_signs(size);
    check_masks(bits, size);
    check_narrowing(size);
    check_parts(size);
    check_moves(bits, size);
    if (size >= 4) {
        check_float_comparisons(size);
        check_swaps(size);
    }
}

/* Not inlined, so that main runs no instruction that the processor may lack. */
__attribute__((noinline)) static void check_all(void) {
    for (uint32_t round = 0; round < ROUNDS; round++) {
        /* Every value of each byte of a mask, then random masks. */
        const uint64_t bits = round < 256 ? round * UINT64_C(0x0101010101010101) : random_word();
        check_loads_and_sums();
        check_lanes(bits, 1);
        check_lanes(bits, 2);
        check_lanes(bits, 4);
        check_lanes(bits, 8);
        check_sums(OW_FLOAT64);
        check_sums(OW_FLOAT32);
        check_sums(OW_BFLOAT16);
        check_conversions(OW_FLOAT32);
        check_conversions(OW_BFLOAT16);
        if (vec_has_floats(OW_FLOAT16))
            check_conversions(OW_FLOAT16);
    }
}

int main(void) {
    if (strcmp(ow_isa(), ISA) != 0) {
        printf("this processor lacks %s\n", ISA);
        return EXIT_SKIPPED;
    }
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) {
        perror("the guard page");
        return EXIT_FAILURE;
    }
    edge = pages + page;
    check_all();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
