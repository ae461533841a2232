/* <opweave/check.h>, over the harness that the built-in operators' tests use. */
#include <opweave/check.h>

#include "kit/harness/command.h"
#include "kit/harness/report.h"
#include "kit/harness/strain.h"
#include "kit/harness/trial.h"

static const array *inside(const ow_array *source) {
    if (!source)
        give_up("a reference or a sample used a NULL array");
    return (const array *)source;
}

static int64_t checked_place(const ow_array *source, int64_t at) {
    if (at < 0 || at >= inside(source)->count)
        give_up("a reference or a sample used an element outside its array");
    return at;
}

static ow_ints checked_shape(ow_ints shape) {
    for (size_t d = 0; d < shape.size; d++)
        if (d == OW_MAX_DIMS || shape.data[d] < 0)
            give_up("a reference or a sample asked for a shape that no tensor has");
    return shape;
}

ow_array *ow_array_new(ow_dtype dtype, ow_ints shape, ow_floats values) {
    if ((int64_t)values.size > product_of(checked_shape(shape)))
        give_up("a reference or a sample gave an array more values than it holds");
    return (ow_array *)array_of(dtype, shape, values);
}

ow_array *ow_array_random(ow_dtype dtype, ow_ints shape) {
    return (ow_array *)any_array(dtype, checked_shape(shape));
}

ow_array *ow_array_moderate(ow_dtype dtype, ow_ints shape) {
    return (ow_array *)in_any_layout(patterned(dtype, checked_shape(shape), MODERATE));
}

ow_array *ow_array_writable(const ow_array *source) {
    return (ow_array *)in_writable_layout(copy_of(inside(source)));
}

ow_dtype ow_array_dtype(const ow_array *source) { return inside(source)->dtype; }
ow_ints ow_array_shape(const ow_array *source) { return shape_of(inside(source)); }
int64_t ow_array_count(const ow_array *source) { return inside(source)->count; }

long double ow_array_real(const ow_array *source, int64_t at) {
    return number_at(inside(source), checked_place(source, at)).real;
}

long double ow_array_imaginary(const ow_array *source, int64_t at) {
    return number_at(inside(source), checked_place(source, at)).imaginary;
}

void ow_array_set(ow_array *to, int64_t at, long double real, long double imaginary) {
    set_number((array *)to, checked_place(to, at), (number){real, imaginary});
}

void ow_array_copy_element(ow_array *to, int64_t to_at, const ow_array *from, int64_t from_at) {
    copy_element((array *)to, checked_place(to, to_at), inside(from), checked_place(from, from_at));
}

int64_t ow_random_between(int64_t least, int64_t most) { return random_between(least, most); }

ow_ints ow_random_shape(int least_ndim, int most_ndim, int64_t longest) {
    return any_shape(least_ndim, most_ndim, longest);
}

ow_scalar ow_random_scalar(ow_dtype dtype) { return any_scalar(dtype); }
int ow_check_rounds(int count) { return rounds(count); }
void *ow_check_allocate(int64_t count, size_t size) { return allocate(count, size); }
void ow_check_abandon(const char *reason) { give_up(reason); }

void ow_expect(ow_expected *results, int index, ow_array *tensor) {
    ((result *)results)[index] = (result){.tensor = (array *)tensor};
}

void ow_expect_near(ow_expected *results, int index, ow_array *tensor, double ulps, double margin) {
    ((result *)results)[index] =
        (result){(array *)tensor, .by_value = true, .ulps = ulps, .margin = margin};
}

void ow_expect_view(ow_expected *results, int index, ow_array *tensor, const ow_array *argument) {
    ((result *)results)[index] = (result){(array *)tensor, .view_of = inside(argument)};
}

ow_expected *ow_expect_list(ow_expected *results, int index, size_t count) {
    result *items = allocate((int64_t)count, sizeof *items);
    ((result *)results)[index] = (result){.items = items, .item_count = count};
    return (ow_expected *)items;
}

void ow_expect_value(ow_expected *results, int index, ow_value value) {
    ((result *)results)[index] = (result){.value = value};
}

void ow_check_sample_(const void *args) { check_sample(args); }

int ow_check_main_(int argc, char **argv, const ow_registry *registry,
                   const operator_check *const *checks) {
    set_subject("opweave-check");
    allow_temporaries();
    if (ow_operator_count() == 0)
        allow_skips();
    must(ow_register(registry));
    return run_command(argc, argv, checks, NULL);
}
