#include "tests/reference/outside_pointwise.h"

#include "kit/harness/report.h"

/* One operator is checked at a time. */
static const ow_pointwise_reference *theirs;

static long double of_reals(const point *at) {
    if (!theirs->real)
        give_up("the function is offered for real numbers, but its reference has no `real`");
    return theirs->real(at->x);
}

static wide_integer of_integers(const point *at) {
    int64_t inputs[POINTWISE_INPUTS];
    for (int i = 0; i < POINTWISE_INPUTS; i++)
        inputs[i] = (int64_t)at->n[i];
    return theirs->integer(inputs);
}

static wide_complex of_complex_numbers(const point *at) {
    if (!theirs->complex_parts)
        give_up("the function is offered for complex numbers, but its reference has no "
                "`complex_parts`");
    long double imaginary[POINTWISE_INPUTS], parts[2] = {0, 0};
    for (int i = 0; i < POINTWISE_INPUTS; i++)
        imaginary[i] = cimagl(at->z[i]);
    theirs->complex_parts(at->x, imaginary, parts);
    return complex_of(parts[0], parts[1]);
}

static const pointwise_form *with_reference(const pointwise_form *form,
                                            const ow_pointwise_reference *given) {
    static pointwise_reference reference;
    static pointwise_function function;
    static pointwise_form whole;
    theirs = given;
    reference = (pointwise_reference){
        .real = of_reals,
        .integer = given->integer ? of_integers : NULL,
        .complex_number = of_complex_numbers,
        .ulps = given->ulps,
        .complex_ulps = given->ulps,
        .margin = given->margin,
        .is_moderate = given->is_moderate,
    };
    function = form->functions[0];
    function.reference = &reference;
    whole = *form;
    whole.functions = &function;
    return &whole;
}

void ow_pointwise_samples_(const pointwise_form *form, const ow_pointwise_reference *given,
                           ow_dtype dtype) {
    pointwise_samples(with_reference(form, given), dtype);
}

ow_status ow_pointwise_expect_(const pointwise_form *form, const ow_pointwise_reference *given,
                               const pointwise_args *args, result *results) {
    return pointwise_expect(with_reference(form, given), args, results);
}
