#include "parts_reference.h"

void repeated_samples(ow_dtype dtype) {
    const int64_t offsets[] = {0, 2, 3, -1, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        try_repeated(ow_array_new(dtype, OW_INTS(3), OW_FLOATS(4, 5, 6)), offsets[i]);
}

void survey_samples(ow_dtype dtype) {
    for (int i = 0; i < ow_check_rounds(20); i++)
        try_survey(ow_array_random(dtype, ow_random_shape(0, 4, 2)), NULL);

    /* A result that is never stated, stated twice, of another type, and not in the schema. */
    const int64_t mistakes[] = {-1, 1, 2, 99};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        try_survey(ow_array_random(dtype, OW_INTS(2)), &mistakes[i]);
}

void attempt_samples(ow_dtype dtype) {
    for (int64_t mistake = 0; mistake <= 7; mistake++)
        try_attempt(ow_array_random(dtype, OW_INTS(2)), ow_random_scalar(dtype), mistake);
}
