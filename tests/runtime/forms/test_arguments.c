/* Each type of argument reaches a kernel alike from the typed function and by name. */
#include "kernels/probe/probe.h"
#include "tests/runtime/support.h"

#define SEES(call, words)                                                                          \
    do {                                                                                           \
        OK(call);                                                                                  \
        const char *seen = probe_take_seen();                                                      \
        cr_expect_str_eq(seen, words);                                                             \
    } while (0)

#define BY_NAME(name, arguments, keywords) ow_call(name, arguments, keywords, NULL, 0)

static char stream[] = "queue";

Test(arguments, required) {
    const char *wanted = "[2] (1 + 2i) true -3 0.25 'hi' bfloat16 cpu queue 1 4";
    HELD ow_tensor *x = counting(OW_INTS(2));
    SEES(ow_required(x, ow_complex(1, 2), true, -3, 0.25, "hi", OW_BFLOAT16, ow_cpu(), stream,
                     OW_LAYOUT_STRIDED, OW_MEMORY_FORMAT_CHANNELS_LAST_3D),
         wanted);
    SEES(BY_NAME("required",
                 VALUES(ow_value_tensor(x), ow_value_scalar(ow_complex(1, 2)), ow_value_bool(true),
                        ow_value_int(-3), ow_value_float(0.25), ow_value_string("hi"),
                        ow_value_dtype(OW_BFLOAT16), ow_value_device(ow_cpu()),
                        ow_value_stream(stream), ow_value_layout(OW_LAYOUT_STRIDED),
                        ow_value_memory_format(OW_MEMORY_FORMAT_CHANNELS_LAST_3D)),
                 NO_KEYWORDS),
         wanted);
}

/* Calls required.defaults, with one keyword or, for NULL, none. */
static ow_status call_with(const char *name, ow_value value) {
    HELD ow_tensor *x = counting(OW_INTS());
    return ow_call("required.defaults",
                   VALUES(ow_value_tensor(x), ow_value_device(ow_cpu()), ow_value_stream(NULL)),
                   &(ow_keyword){name, value}, name != NULL, NULL, 0);
}

Test(arguments, defaults) {
    SEES(call_with(NULL, ow_value_none()),
         "[] 18446744073709551615 true -9223372036854775808 1e-05 "
         "'a\"b\\?\?/é' int64 cpu default 1 3");
}

static void expect_converted(const char *name, ow_value value, const char *words) {
    OK(call_with(name, value));
    const char *seen = probe_take_seen();
    cr_expect(strstr(seen, words), "%s is not in %s", words, seen);
}

Test(arguments, numbers_convert_upward_only) {
    expect_converted("real", ow_value_bool(true), "808 1 '");
    expect_converted("real", ow_value_int(-4), "808 -4 '");
    expect_converted("count", ow_value_scalar(ow_uint(5)), "true 5 ");
    expect_converted("flag", ow_value_scalar(ow_bool(false)), "615 false ");
    expect_converted("scalar", ow_value_int(INT64_MAX), "[] 9223372036854775807 ");
    FAILS(call_with("flag", ow_value_int(1)), OW_ERROR_TYPE, "flag must be bool, not int 1");
    FAILS(call_with("count", ow_value_float(2)), OW_ERROR_TYPE, "count must be int, not float 2");
    FAILS(call_with("count", ow_value_scalar(ow_uint(UINT64_MAX))), OW_ERROR_TYPE, "must be int");
    FAILS(call_with("real", ow_value_scalar(ow_complex(1, 1))), OW_ERROR_TYPE, "must be float");
    FAILS(call_with("scalar", ow_value_scalar(ow_none())), OW_ERROR_TYPE, "Scalar, not None");
    FAILS(call_with("dtype", ow_value_int(3)), OW_ERROR_TYPE, "must be ScalarType, not int 3");
}

Test(arguments, what_is_no_value_of_its_type_never_reaches_the_kernel) {
    FAILS(call_with("text", ow_value_string(NULL)), OW_ERROR_ARGUMENT, "text must not be NULL");
    FAILS(call_with("dtype", ow_value_dtype(OW_DTYPE_NONE)), OW_ERROR_ARGUMENT, "dtype must not");
    FAILS(call_with("dtype", ow_value_dtype(OW_DTYPE_MAX_ENUM)), OW_ERROR_ARGUMENT, "unknown enum");
    FAILS(call_with("layout", ow_value_layout(OW_LAYOUT_MAX_ENUM)), OW_ERROR_ARGUMENT,
          "layout has");
    FAILS(call_with("format", ow_value_memory_format(OW_MEMORY_FORMAT_MAX_ENUM)), OW_ERROR_ARGUMENT,
          "format has");
    FAILS(call_with("scalar", ow_value_scalar((ow_scalar){.kind = OW_SCALAR_KIND_MAX_ENUM})),
          OW_ERROR_ARGUMENT, "scalar has");
    cr_expect_str_empty(probe_take_seen());
}

Test(arguments, none) {
    const char *wanted = "None None None None None None none None None 0 0 None None";
    HELD ow_tensor *x = counting(OW_INTS(2));
    SEES(ow_optional(x, NULL, ow_none(), NULL, NULL, NULL, NULL, OW_DTYPE_NONE, NULL, NULL,
                     OW_LAYOUT_NONE, OW_MEMORY_FORMAT_NONE, NULL, NULL),
         wanted);
    const ow_value nones[14] = {ow_value_tensor(x)};
    SEES(ow_call("optional", nones, 1, NO_KEYWORDS, NULL, 0), wanted);
    SEES(ow_call("optional.defaults", nones, COUNT(nones), NO_KEYWORDS, NULL, 0), wanted);
}

Test(arguments, zero_and_empty_are_not_none) {
    const char *wanted = "[2] 0 false 0 0 '' bool cpu default 1 1 [] ( )";
    HELD ow_tensor *x = counting(OW_INTS(2));
    SEES(ow_optional(x, x, ow_int(0), &(bool){false}, &(int64_t){0}, &(double){0}, "", OW_BOOL,
                     &(ow_device){0}, &(ow_stream){NULL}, OW_LAYOUT_STRIDED,
                     OW_MEMORY_FORMAT_CONTIGUOUS, &(ow_ints){0}, &(ow_tensors){0}),
         wanted);
    SEES(BY_NAME("optional",
                 VALUES(ow_value_tensor(x), ow_value_tensor(x), ow_value_int(0),
                        ow_value_bool(false), ow_value_int(0), ow_value_int(0), ow_value_string(""),
                        ow_value_dtype(OW_BOOL), ow_value_device(ow_cpu()), ow_value_stream(NULL),
                        ow_value_layout(OW_LAYOUT_STRIDED),
                        ow_value_memory_format(OW_MEMORY_FORMAT_CONTIGUOUS),
                        ow_value_ints(OW_INTS()), ow_value_tensors(OW_TENSORS())),
                 NO_KEYWORDS),
         wanted);
}

Test(arguments, optionals_with_defaults) {
    HELD ow_tensor *x = counting(OW_INTS(2));
    SEES(BY_NAME("optional.defaults", VALUES(ow_value_tensor(x)), NO_KEYWORDS),
         "None false false 1 2 '' float16 None None 1 1 [3, 3] ( )");
    SEES(BY_NAME("optional.defaults", VALUES(ow_value_tensor(x)),
                 KEYWORDS({"ints", ow_value_int(5)}, {"stream", ow_value_stream(stream)},
                          {"tensors", ow_value_tensors(OW_TENSORS(x))})),
         "None false false 1 2 '' float16 None queue 1 1 [5, 5] ( [2] )");
    FAILS(BY_NAME("optional", VALUES(ow_value_tensor(x)),
                  KEYWORDS({"device", ow_value_device(ow_cuda(-1))})),
          OW_ERROR_DEVICE, "index -1");
}

Test(arguments, lists) {
    const char *wanted = "int64 ( [2] [3] ) ( None [2] ) 1 0.5 | false [4, 5, 6] 1.5 'x' 'y'";
    HELD ow_tensor *x = counting(OW_INTS(2)), *y = counting(OW_INTS(3));
    const ow_scalars scalars = {(ow_scalar[]){ow_uint(1), ow_float(0.5)}, 2};
    const ow_bools flags = {(bool[]){false}, 1};
    const ow_strings texts = {(const char *[]){"x", "y"}, 2};
    SEES(ow_lists(OW_TENSORS(x, y), OW_TENSORS(NULL, x), scalars, flags, OW_INTS(4, 5, 6),
                  OW_FLOATS(1.5), texts),
         wanted);
    SEES(BY_NAME("lists",
                 VALUES(ow_value_tensors(OW_TENSORS(x, y)), ow_value_tensors(OW_TENSORS(NULL, x)),
                        ow_value_scalars(scalars), ow_value_bools(flags),
                        ow_value_ints(OW_INTS(4, 5, 6)), ow_value_floats(OW_FLOATS(1.5)),
                        ow_value_strings(texts)),
                 NO_KEYWORDS),
         wanted);
}

Test(arguments, list_defaults_and_one_item_for_a_fixed_length) {
    const ow_value none = ow_value_tensors(OW_TENSORS());
    SEES(BY_NAME("lists", VALUES(none), NO_KEYWORDS),
         "float32 ( ) ( ) true -2 0.5 | true false true [7, 7] 1 2.5 'a' 'b'");
    SEES(BY_NAME("lists", VALUES(none),
                 KEYWORDS({"flags", ow_value_bool(false)}, {"ints", ow_value_int(-1)},
                          {"reals", ow_value_int(3)})),
         "float32 ( ) ( ) true -2 0.5 | false false false [-1, -1] 3 3 'a' 'b'");
    FAILS(BY_NAME("lists", VALUES(none), KEYWORDS({"scalars", ow_value_int(1)})), OW_ERROR_TYPE,
          "scalars must be Scalar[], not int 1");
}

Test(arguments, a_list_with_a_hole_is_refused) {
    const ow_value none = ow_value_tensors(OW_TENSORS());
    FAILS(BY_NAME("lists", VALUES(ow_value_tensors(OW_TENSORS(NULL))), NO_KEYWORDS),
          OW_ERROR_ARGUMENT, "tensors[0] must not be NULL");
    FAILS(BY_NAME("lists", VALUES(none), KEYWORDS({"ints", ow_value_ints((ow_ints){NULL, 2})})),
          OW_ERROR_ARGUMENT, "ints has 2 items but no data");
    const ow_value texts = ow_value_strings((ow_strings){(const char *[]){"a", NULL}, 2});
    FAILS(BY_NAME("lists", VALUES(none), KEYWORDS({"texts", texts})), OW_ERROR_ARGUMENT,
          "texts[1]");
    const ow_value scalars = ow_value_scalars((ow_scalars){(ow_scalar[]){ow_none()}, 1});
    FAILS(BY_NAME("lists", VALUES(none, none, scalars), NO_KEYWORDS), OW_ERROR_ARGUMENT,
          "scalars[0]");
}

Test(arguments, a_written_list_under_its_cname) {
    HELD ow_tensor *x = counting(OW_INTS(2)), *y = counting(OW_INTS(1));
    OK(ow_set_first_elements((ow_mutable_tensors){(ow_tensor *[]){x, y}, 2}, ow_int(8)));
    OK(BY_NAME("_stamp_", VALUES(ow_value_tensors(OW_TENSORS(y)), ow_value_int(9)), NO_KEYWORDS));
    cr_expect(holds(x, OW_INTS(8, 1)) && holds(y, OW_INTS(9)));
}

static ow_status stamp(ow_tensor *first, ow_tensor *second) {
    return ow_set_first_elements((ow_mutable_tensors){(ow_tensor *[]){first, second}, 2},
                                 ow_int(8));
}

Test(arguments, a_written_list_is_checked_before_any_item_is_written) {
    int64_t data[4] = {0};
    HELD ow_tensor *front = strided(data, OW_INT64, OW_INTS(2), OW_INTS(1));
    HELD ow_tensor *middle = strided(data + 1, OW_INT64, OW_INTS(2), OW_INTS(1));
    HELD ow_tensor *repeated = strided(data + 3, OW_INT64, OW_INTS(2), OW_INTS(0));
    HELD ow_tensor *read_only = NULL;
    OK(ow_tensor_wrap_strided(data + 2, OW_INT64, OW_INTS(2), NULL, ow_cpu(), true, NULL, NULL,
                              &read_only));
    FAILS(stamp(front, read_only), OW_ERROR_READ_ONLY, "_stamp_: tensors[1] is read-only");
    FAILS(stamp(front, repeated), OW_ERROR_OVERLAP, "tensors[1] overlaps itself");
    FAILS(stamp(front, middle), OW_ERROR_OVERLAP, "tensors[0] overlaps tensors");
    FAILS(stamp(front, front), OW_ERROR_OVERLAP, "tensors[0] overlaps tensors");
    cr_expect(holds(front, OW_INTS(0, 0)));
}

static const ow_parameter *parameter(const char *name, size_t index) {
    const ow_operator *op;
    OK(ow_operator_find(name, &op));
    return ow_operator_parameter(op, index);
}

Test(arguments, are_described) {
    cr_expect(parameter("_stamp_", 0)->is_written && !parameter("lists", 0)->is_written);
    cr_expect(parameter("lists", 1)->has_optional_items && !parameter("lists", 1)->is_optional);
    cr_expect(parameter("optional", 13)->is_optional && parameter("lists", 3)->length == 3);
    cr_expect(parameter("blank", 1)->is_keyword_only && !parameter("blank", 0)->is_keyword_only);
    cr_expect(parameter("blank", 1)->default_value->type == OW_TYPE_NONE);
}
