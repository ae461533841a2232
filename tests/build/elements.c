/* The same loop over bfloat16, through the kit and as a built-in kernel has it. */
#include <opweave/kernel.h>

void through_the_kit(char *restrict to, const char *restrict from, int64_t count);
void by_way_of_double(char *restrict to, const char *restrict from, int64_t count);
void as_built_in(char *restrict to, const char *restrict from, int64_t count);

void through_the_kit(char *restrict to, const char *restrict from, int64_t count) {
    const ow_format format = ow_format_of(OW_BFLOAT16);
    for (int64_t i = 0; i < count; i++)
        ow_store_float(format, to + 2 * i, 3 * ow_load_float(format, from + 2 * i));
}

void by_way_of_double(char *restrict to, const char *restrict from, int64_t count) {
    const ow_format format = ow_format_of(OW_BFLOAT16);
    for (int64_t i = 0; i < count; i++)
        ow_store_real(format, to + 2 * i, 3 * (float)ow_load_real(format, from + 2 * i));
}

void as_built_in(char *restrict to, const char *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        owk_store_float(to + 2 * i, OW_BFLOAT16, 3 * owk_load_float(from + 2 * i, OW_BFLOAT16));
}

/* Doubles at and beside each tie between two 16-bit floats, of either sign, round as a cast does.
 */
static bool rounds_once(ow_dtype dtype) {
    for (uint32_t bits = 0; bits < 0xffff; bits++) {
        const uint16_t pair[] = {(uint16_t)bits, (uint16_t)(bits + 1)};
        const double tie = owk_load_double(pair, dtype) / 2 + owk_load_double(pair + 1, dtype) / 2;
        for (int step = -1; step <= 1; step++) {
            uint16_t ours[8] = {0}, built_in[8] = {0};
            ow_store_real(ow_format_of(dtype), ours, tie * (1 + step * 0x1p-52));
            owk_store_double(built_in, dtype, tie * (1 + step * 0x1p-52));
            if (ours[0] != built_in[0])
                return false;
        }
    }
    return true;
}

/* It prints nothing, and needs no library. Its argument count hides the dtypes from the compiler.
 */
int main(int argc, char **argv) {
    (void)argv;
    const uint16_t two = 0x4000;
    uint16_t six[8] = {0}; /* room for any dtype, or GCC warns of the others */
    through_the_kit((char *)six, (const char *)&two, 1);
    const ow_format known = ow_format_of((ow_dtype)(OW_BFLOAT16 * argc));
    const ow_format later = ow_format_of((ow_dtype)(63 * argc));
    return six[0] != 0x40c0 || ow_load_real(known, six) != 6 || later.size != 0 ||
           !rounds_once(OW_BFLOAT16) || !rounds_once(OW_FLOAT16);
}
