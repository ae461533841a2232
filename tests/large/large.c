/* Operators on more than 2^31 elements. It needs 5 GB, and so is run only on request. The input is
 * a formula of the position, with marks beyond 2^31 that a 32-bit index would miss. */
#include <inttypes.h>
#include <opweave/opweave.h>
#include <stdio.h>
#include <stdlib.h>

#define COLUMNS INT64_C(46349)
#define ROWS INT64_C(46351)
#define COUNT (ROWS * COLUMNS)
#define LEAST_AT (COUNT - 77)
#define GREATEST_AT (COUNT - 5)

enum { LEAST = 0, GREATEST = 255, VALUES = 256 };

static int failures;

static void must(ow_status status) {
    if (status != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        exit(EXIT_FAILURE);
    }
}

static void expect(const char *what, int64_t got, int64_t wanted) {
    printf("%-6s %s: %" PRId64 "\n", got == wanted ? "ok" : "FAILED", what, got);
    failures += got != wanted;
}

static uint8_t element(int64_t at) {
    return at == LEAST_AT ? LEAST : at == GREATEST_AT ? GREATEST : (uint8_t)(1 + at % 251);
}

/* Releases it too. */
static int64_t take(ow_tensor *tensor, ow_ints index) {
    ow_scalar value;
    must(ow_tensor_get(tensor, index, &value));
    ow_tensor_release(tensor);
    return value.as.integer;
}

/* Where a stable sort finds a rank, among `count` elements that are `step` apart. */
static int64_t position_of_rank(int64_t first, int64_t step, int64_t count, int64_t rank) {
    int64_t counts[VALUES] = {0};
    for (int64_t i = 0; i < count; i++)
        counts[element(first + i * step)]++;
    int value = 0;
    while (rank >= counts[value])
        rank -= counts[value++];
    int64_t i = 0;
    while (element(first + i * step) != value || rank-- > 0)
        i++;
    return i;
}

static void check_selection(const ow_tensor *row, const ow_tensor *matrix) {
    ow_tensor *values, *indices;
    const int64_t middle = position_of_rank(0, 1, COUNT, (COUNT - 1) / 2);
    must(ow_median_dim(row, 0, false, &values, &indices));
    expect("the median", take(values, OW_INTS()), element(middle));
    expect("its index", take(indices, OW_INTS()), middle);
    must(ow_kthvalue(row, 1, 0, false, NULL, &indices));
    expect("the least's index", take(indices, OW_INTS()), LEAST_AT);
    must(ow_topk(row, 2, 0, true, true, NULL, &indices));
    expect("topk's first index", take(indices, OW_INTS(0)), GREATEST_AT);
    must(ow_kthvalue(matrix, ROWS, 0, false, NULL, &indices));
    expect("the row of a column's greatest", take(indices, OW_INTS(GREATEST_AT % COLUMNS)),
           ROWS - 1);
    must(ow_median_dim(matrix, 1, false, NULL, &indices));
    expect("the last row's median's index", take(indices, OW_INTS(ROWS - 1)),
           position_of_rank(COUNT - COLUMNS, 1, COLUMNS, (COLUMNS - 1) / 2));
}

static void check_pad(const ow_tensor *row) {
    enum { WIDTH = 100 };
    ow_tensor *padded;
    must(ow_pad(row, OW_INTS(WIDTH, WIDTH), "reflect", ow_none(), &padded));
    const uint8_t *got = ow_tensor_data(padded);
    int64_t wrong = 0;
    for (int64_t at = -WIDTH; at < COUNT + WIDTH; at++)
        wrong += got[at + WIDTH] != element(at < 0 ? -at : at < COUNT ? at : 2 * (COUNT - 1) - at);
    expect("wrong elements in a reflect pad", wrong, 0);
    ow_tensor_release(padded);
}

static void check_copy(const ow_tensor *matrix) {
    ow_tensor *turned, *copy;
    must(ow_permute(matrix, OW_INTS(1, 0), &turned));
    must(ow_clone(turned, OW_MEMORY_FORMAT_CONTIGUOUS, &copy));
    const uint8_t *got = ow_tensor_data(copy);
    int64_t wrong = 0;
    for (int64_t column = 0; column < COLUMNS; column++)
        for (int64_t row = 0; row < ROWS; row++)
            wrong += got[column * ROWS + row] != element(row * COLUMNS + column);
    expect("wrong elements in a transposed copy", wrong, 0);
    ow_tensor_release(turned);
    ow_tensor_release(copy);
}

static void check_arithmetic(ow_tensor *row, int64_t total) {
    ow_tensor *result;
    must(ow_sum(row, OW_DTYPE_NONE, &result));
    expect("the sum", take(result, OW_INTS()), total);
    must(ow_argmax(row, NULL, false, &result));
    expect("argmax", take(result, OW_INTS()), GREATEST_AT);
    must(ow_add_scalar_(row, ow_int(1), ow_int(1), NULL));
    must(ow_sum(row, OW_DTYPE_NONE, &result));
    expect("the sum after adding 1", take(result, OW_INTS()), total + COUNT - VALUES);
}

int main(void) {
    ow_tensor *row, *matrix;
    must(ow_tensor_empty(OW_UINT8, OW_INTS(COUNT), ow_cpu(), &row));
    must(ow_view(row, OW_INTS(ROWS, COLUMNS), &matrix));
    uint8_t *elements = ow_tensor_data(row);
    int64_t total = 0;
    for (int64_t at = 0; at < COUNT; at++)
        total += elements[at] = element(at);
    expect("whether the marks lie beyond 2^31", LEAST_AT > INT32_MAX, true);

    check_selection(row, matrix);
    check_pad(row);
    check_copy(matrix);
    check_arithmetic(row, total);
    ow_tensor_release(row);
    ow_tensor_release(matrix);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
