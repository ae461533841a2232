/* What any pointwise operator gives, from its function's reference. */
#include "pointwise.h"

#include <math.h>
#include <string.h>

#include "promotion.h"
#include "rules.h"

/* One call, as far as it has been understood. */
typedef struct mapping {
    const pointwise_form *form;
    const pointwise_function *function;
    const pointwise_args *args;
    ow_dtype cell, common, compute;
    array *output;
} mapping;

static number number_rounded_to(ow_dtype dtype, number value) {
    if (dtype == OW_FLOAT32) /* the commonest, and so worth the processor's own rounding */
        return real_number((float)value.real);
    unsigned char element[16];
    store_number(element, dtype, value);
    return load_number(element, dtype);
}

long double rounded_to(ow_dtype dtype, long double value) {
    return number_rounded_to(dtype, real_number(value)).real;
}

wide_complex complex_of(long double real, long double imaginary) {
    const union {
        long double parts[2];
        wide_complex whole;
    } value = {{real, imaginary}};
    return value.whole;
}

static bool is_none(const pointwise_args *args, int i) {
    return !args->tensors[i] && args->scalars[i].kind == OW_SCALAR_NONE;
}

ow_dtype pointwise_cell(const pointwise_form *form, const pointwise_args *args) {
    const size_t count = (size_t)form->operand_count;
    const ow_dtype cell =
        promote_operands((arrays){(array **)args->tensors, count}, args->scalars, count);
    const scalar_rule rule = form->functions[0].scalars;
    return !cell && (rule == SCALARS_COMPARE || rule == SCALARS_TRUTH) ? OW_UINT64 : cell;
}

static ow_status choose(mapping *m) {
    for (int i = 0; i < m->form->function_count; i++) {
        m->function = &m->form->functions[i];
        const char *word = m->function->word, *given = m->args->word;
        if (word && given ? strcmp(word, given) == 0 : word == given)
            return m->function->served >> m->cell & 1 ? OW_OK : OW_ERROR_TYPE;
    }
    return OW_ERROR_ARGUMENT;
}

static ow_status check_arguments(const mapping *m) {
    const pointwise_form *form = m->form;
    const pointwise_args *args = m->args;
    if (form->array_count > form->operand_count &&
        args->tensors[form->operand_count]->dtype != OW_BOOL)
        return OW_ERROR_TYPE;
    if (m->function->scalars == SCALARS_BOUND && is_none(args, 1) && is_none(args, 2))
        return OW_ERROR_ARGUMENT;
    for (int i = form->array_count; i < form->input_count; i++) {
        if (m->function->scalars == SCALARS_FILL) {
            if (!fill_value(args->scalars[i], m->cell))
                return OW_ERROR_OVERFLOW;
        } else if (args->scalars[i].kind == OW_SCALAR_COMPLEX && kind_of(m->cell) != COMPLEX) {
            return OW_ERROR_TYPE;
        }
    }
    return m->function->reference->check ? m->function->reference->check(args, m->cell) : OW_OK;
}

static bool find_shape(const mapping *m, ow_ints *shape) {
    int64_t *sizes = new_ints(OW_MAX_DIMS, shape);
    int ndim = 0;
    for (int i = 0; i < m->form->array_count; i++) {
        const array *a = m->args->tensors[i];
        for (int back = 1; a && back <= a->ndim; back++) {
            int64_t *joint = &sizes[OW_MAX_DIMS - back], size = a->shape[a->ndim - back];
            if (back > ndim || *joint == 1)
                *joint = size;
            else if (size != 1 && size != *joint)
                return false;
        }
        ndim = a && a->ndim > ndim ? a->ndim : ndim;
    }
    *shape = (ow_ints){sizes + OW_MAX_DIMS - ndim, (size_t)ndim};
    return true;
}

static number_kind category(ow_dtype dtype) {
    return kind_of(dtype) == UNSIGNED ? SIGNED : kind_of(dtype);
}

static ow_status make_output(mapping *m) {
    ow_dtype dtype = m->function->result == RESULT_BOOL ? OW_BOOL : m->common;
    if (m->function->result == RESULT_REAL && kind_of(dtype) == COMPLEX)
        dtype = format_of(dtype)->part;
    ow_ints shape;
    if (!find_shape(m, &shape))
        return OW_ERROR_SHAPE;
    if (!m->form->is_in_place) {
        m->output = new_array(dtype, shape);
        return OW_OK;
    }
    const array *self = m->args->tensors[0];
    if (!same_ints(shape, shape_of(self)))
        return OW_ERROR_SHAPE;
    m->output = new_array(self->dtype, shape);
    return category(dtype) > category(self->dtype) ? OW_ERROR_TYPE : check_writable(self);
}

/* A scalar or a 0-d tensor in an integer cell. */
static ow_status settle_integer(const mapping *m, int i, number *value) {
    const scalar_rule rule = m->function->scalars;
    const long double least = least_of(m->common), greatest = greatest_of(m->common);
    value->real =
        m->common == OW_BOOL && !is_none(m->args, i) ? value->real != 0 : truncl(value->real);
    if (rule == SCALARS_BOUND && i == 1 && value->real < least)
        value->real = least;
    if (rule == SCALARS_BOUND && i == 2 && value->real > greatest)
        value->real = greatest;
    const bool fits = value->real >= least && value->real <= greatest;
    return fits || rule == SCALARS_WRAP || rule == SCALARS_COMPARE ? OW_OK : OW_ERROR_OVERFLOW;
}

/* A comparison of an integer tensor with a scalar rounds neither. */
static bool compares_exactly(const mapping *m) {
    const array *first = m->args->tensors[0], *second = m->args->tensors[1];
    return m->function->scalars == SCALARS_COMPARE && !first != !second &&
           is_integer((first ? first : second)->dtype);
}

/* An exponent is not rounded if it is an integer, or a scalar so large that it may be meant as one.
 */
static bool is_exact_exponent(const mapping *m, int i, number value) {
    const array *tensor = m->args->tensors[i];
    return m->function->scalars == SCALARS_EXPONENT && i == 1 && kind_of(m->common) == REAL &&
           (tensor ? is_integer(tensor->dtype) : fabsl(value.real) > 0x1p24L);
}

/* The range of a float with no zero starts at what zero rounds to. */
static bool is_outside(ow_dtype dtype, long double value) {
    return value < rounded_to(dtype, least_of(dtype)) || value > greatest_of(dtype);
}

/* The one value that the function sees of a scalar, a None or a 0-d tensor. */
static ow_status settle(const mapping *m, int i, number *value) {
    const scalar_rule rule = m->function->scalars;
    const array *tensor = m->args->tensors[i];
    *value = tensor ? number_at(tensor, 0) : scalar_number(m->args->scalars[i]);
    if (rule == SCALARS_SUBSTITUTE && i > 0) {
        const ow_dtype part =
            kind_of(m->common) == COMPLEX ? format_of(m->common)->part : m->common;
        if (is_none(m->args, i))
            *value = real_number(i == 1 ? 0 : i == 2 ? greatest_of(part) : least_of(part));
        *value = number_rounded_to(m->compute, *value);
        return OW_OK;
    }
    if (is_none(m->args, i))
        *value = real_number(i == 1 ? -INFINITY : INFINITY);
    if (rule == SCALARS_TRUTH || (rule == SCALARS_FILL && !tensor)) {
        *value = number_rounded_to(rule == SCALARS_TRUTH ? OW_BOOL : m->common, *value);
        return OW_OK;
    }
    if (is_integer(m->common))
        return settle_integer(m, i, value);
    if (compares_exactly(m) || is_exact_exponent(m, i, *value))
        return OW_OK;
    *value = number_rounded_to(m->compute, *value);
    const bool is_beyond =
        kind_of(m->common) == REAL && !tensor &&
        (format_of(m->common)->lacks_infinity ? is_outside(m->common, value->real)
                                              : isinf(rounded_to(m->common, value->real)));
    if ((rule == SCALARS_ROUND || rule == SCALARS_COMPARE) && !is_beyond)
        *value = number_rounded_to(m->common, *value);
    return OW_OK;
}

/* An element of a tensor with dimensions is promoted, by way of the compute type. */
static number promoted(const mapping *m, const array *a, int64_t at) {
    const number value = number_at(a, at);
    if (a->dtype == m->common || is_integer(m->common) || compares_exactly(m))
        return value;
    if (a->dtype == OW_BOOL || m->function->scalars == SCALARS_TRUTH) /* false survives any dtype */
        return value;
    return number_rounded_to(m->common, number_rounded_to(m->compute, value));
}

static void set_input(point *at, int i, number value) {
    at->x[i] = value.real;
    if (kind_of(at->dtype) == COMPLEX)
        at->z[i] = complex_of(value.real, value.imaginary);
    if (is_integer(at->dtype))
        at->n[i] = value.real < 0 ? (wide_integer)(int64_t)value.real : (uint64_t)value.real;
}

static number evaluate(const pointwise_reference *reference, const point *at) {
    if (kind_of(at->dtype) == COMPLEX) {
        const wide_complex z = reference->complex_unary ? reference->complex_unary(at->z[0])
                                                        : reference->complex_number(at);
        return (number){creall(z), cimagl(z)};
    }
    return real_number(reference->unary    ? reference->unary(at->x[0])
                       : reference->binary ? reference->binary(at->x[0], at->x[1])
                                           : reference->real(at));
}

static void set_result(const mapping *m, int64_t index, const point *at) {
    const pointwise_reference *reference = m->function->reference;
    if (!is_integer(m->common)) {
        set_number(m->output, index, number_rounded_to(m->compute, evaluate(reference, at)));
        return;
    }
    const wide_integer whole =
        reference->integer ? reference->integer(at) : (wide_integer)evaluate(reference, at).real;
    const uint64_t bits = (uint64_t)whole;
    cast_element(element_at(m->output, index), m->output->dtype, &bits, OW_UINT64);
}

static ow_status fill_output(const mapping *m) {
    point at = {.dtype = m->common, .compute = m->compute};
    const array *spread[POINTWISE_INPUTS] = {0};
    for (int i = 0; i < m->form->input_count; i++) {
        const array *tensor = m->args->tensors[i];
        number value;
        if (tensor && tensor->ndim > 0)
            spread[i] = broadcast(tensor, shape_of(m->output));
        else if (settle(m, i, &value) == OW_OK)
            set_input(&at, i, value);
        else
            return OW_ERROR_OVERFLOW;
    }
    for (int64_t index = 0; index < m->output->count; index++) {
        for (int i = 0; i < m->form->array_count; i++)
            if (spread[i])
                set_input(&at, i, promoted(m, spread[i], index));
        if (m->function->divides && is_integer(m->common) && at.n[1] == 0)
            return OW_ERROR_ZERO_DIVISION;
        set_result(m, index, &at);
    }
    return OW_OK;
}

/* Which library ran is not known here; under the shim it is libm. The reference is rounded too. */
static double real_ulps(const pointwise_reference *reference, ow_dtype compute) {
    const error_bounds in = compute == OW_FLOAT64 ? reference->in_float64 : reference->in_float32;
    if (in.libm == 0)
        return reference->ulps;
    return fmax(in.libm, checked_device().type == OW_DEVICE_CPU ? in.vector : in.cuda) + 0.5;
}

static void allow_error(const mapping *m, result *expected) {
    const pointwise_reference *reference = m->function->reference;
    const double ulps =
        kind_of(m->common) == COMPLEX ? reference->complex_ulps : real_ulps(reference, m->compute);
    const ow_dtype dtype = m->output->dtype;
    const bool is_narrower =
        dtype != m->compute && !(dtype == OW_FLOAT64 && m->compute == OW_COMPLEX128);
    const bool is_complex = kind_of(m->common) == COMPLEX;
    const double margin = is_complex ? reference->complex_margin : reference->margin;
    expected->ulps = is_narrower && (ulps > 0 || margin > 0) ? 1 : ulps;
    expected->margin = margin * (m->compute == OW_FLOAT32 ? 0x1p-23 : 0x1p-52);
}

/* Where all the tensors lie alike, so does a fresh output. */
static void expect_order(const mapping *m, result *expected) {
    const array *model = NULL;
    for (int i = 0; i < m->form->array_count; i++) {
        const array *a = m->args->tensors[i];
        if (!a || a->ndim == 0)
            continue;
        if (!same_ints(shape_of(a), shape_of(m->output)) ||
            (model && !same_ints(strides_of(a), strides_of(model))))
            return;
        model = a;
    }
    expected->has_strides =
        model && apply_format(m->output, OW_MEMORY_FORMAT_PRESERVE, model) == OW_OK;
}

static ow_dtype compute_type(ow_dtype dtype) {
    if (kind_of(dtype) == COMPLEX)
        return OW_COMPLEX128;
    return kind_of(dtype) == REAL && size_of(dtype) < 4 ? OW_FLOAT32 : dtype;
}

ow_status pointwise_expect(const pointwise_form *form, const pointwise_args *args,
                           result *results) {
    mapping m = {.form = form, .args = args, .cell = pointwise_cell(form, args)};
    ow_status status = m.cell ? choose(&m) : OW_ERROR_TYPE;
    if (status != OW_OK)
        return status;
    m.common = m.function->result == RESULT_FLOAT && is_integer(m.cell) ? OW_FLOAT32 : m.cell;
    m.compute = compute_type(m.common);
    status = check_arguments(&m);
    if (status == OW_OK)
        status = make_output(&m);
    if (status != OW_OK)
        return status;
    results[0] = (result){m.output, .by_value = true};
    allow_error(&m, results);
    status = fill_output(&m);
    if (form->is_in_place)
        results[0].view_of = args->tensors[0];
    else
        expect_order(&m, results);
    return status;
}
