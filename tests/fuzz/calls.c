/* Calls any operator by name, with arguments made from its table of parameters. Whatever they are,
 * a status comes back; a failure has a message, and changes nothing; and nothing leaks. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensors.h"

enum { MOST_ARGUMENTS = 32, MOST_RESULTS = 16, MOST_OUTPUT_ELEMENTS = 1 << 16 };

static ow_scalar any_scalar(void) {
    switch (choose(8)) {
    case 0: return ow_bool(choose(2));
    case 1: return ow_uint((uint64_t)any_integer());
    case 2: return ow_complex(any_real(), any_real());
    case 3:
    case 4: return ow_float(any_real());
    default: return ow_int(any_integer());
    }
}

/* The operator's doc names the words that it takes. */
static const char *any_word(const char *doc) {
    const char *word = doc + strlen(doc) * (size_t)choose(256) / 256;
    const char *quoted = strpbrk(word, "\"'`");
    word = quoted && choose(4) ? quoted : word;
    while (*word && !isalpha((unsigned char)*word))
        word++;
    size_t length = 0;
    while (isalpha((unsigned char)word[length]))
        length++;
    return memcpy(temporary(length + 1), word, length);
}

static ow_ints any_ints(void) {
    if (choose(4) == 3)
        return usual_shape();
    const size_t size = (size_t)(rarely() ? choose(70) : choose(2) ? choose(5) : choose(3) * 2);
    int64_t *items = temporary(size * sizeof *items);
    for (size_t i = 0; i < size; i++)
        items[i] = any_integer();
    return (ow_ints){items, size};
}

static ow_tensors any_tensors(void) {
    const size_t size = (size_t)choose(5);
    const ow_tensor **items = (const ow_tensor **)temporary(size * sizeof(ow_tensor *));
    for (size_t i = 0; i < size; i++)
        items[i] = choose(8) == 7 ? NULL : any_tensor();
    return (ow_tensors){items, size};
}

static ow_value any_value(const ow_operator *op, ow_type type) {
    switch (type) {
    case OW_TYPE_TENSOR: return ow_value_tensor(any_tensor());
    case OW_TYPE_TENSORS: return ow_value_tensors(any_tensors());
    case OW_TYPE_SCALAR: return ow_value_scalar(any_scalar());
    case OW_TYPE_BOOL: return ow_value_bool(choose(2));
    case OW_TYPE_INT: return ow_value_int(any_integer());
    case OW_TYPE_INTS: return ow_value_ints(any_ints());
    case OW_TYPE_FLOAT: return ow_value_float(any_real());
    case OW_TYPE_STRING: return ow_value_string(any_word(ow_operator_doc(op)));
    case OW_TYPE_DTYPE: return ow_value_dtype((ow_dtype)choose(ow_dtype_count() + 3));
    case OW_TYPE_MEMORY_FORMAT: return ow_value_memory_format((ow_memory_format)choose(7));
    case OW_TYPE_DEVICE:
        return ow_value_device(
            (ow_device){rarely() ? OW_DEVICE_TYPE_MAX_ENUM : OW_DEVICE_CPU, rarely()});
    default: return ow_value_none();
    }
}

static ow_value any_argument(const ow_operator *op, const ow_parameter *parameter) {
    const int style = choose(128);
    if (style == 127)
        return any_value(op, (ow_type)choose(OW_TYPE_TENSOR_LIST));
    if (style % 4 == 3 && parameter->default_value)
        return *parameter->default_value;
    return style % 4 == 2 && parameter->is_optional ? ow_value_none()
                                                    : any_value(op, parameter->type);
}

static void describe(const ow_keyword *keyword) {
    const ow_value *value = &keyword->value;
    fprintf(stderr, "  %s, of type %d:", keyword->name, value->type);
    if (value->type == OW_TYPE_TENSOR)
        describe_tensor(value->as.tensor);
    for (size_t i = 0; value->type == OW_TYPE_TENSORS && i < value->as.tensors.size; i++)
        describe_tensor(value->as.tensors.data[i]);
    for (size_t i = 0; value->type == OW_TYPE_INTS && i < value->as.ints.size; i++)
        fprintf(stderr, " %" PRId64, value->as.ints.data[i]);
    if (value->type == OW_TYPE_INT || value->type == OW_TYPE_FLOAT)
        fprintf(stderr, " %" PRId64 " or %g", value->as.integer, value->as.real);
    if (value->type == OW_TYPE_SCALAR)
        fprintf(stderr, " kind %d, %" PRId64 " or %g", value->as.scalar.kind,
                value->as.scalar.as.integer, value->as.scalar.as.real);
    fprintf(stderr, " %s\n", value->type == OW_TYPE_STRING ? value->as.string : "");
}

static bool call(const ow_operator *op, const ow_keyword *keywords, size_t count,
                 ow_value *results) {
    const char *name = ow_operator_name(op);
    if (getenv("OPWEAVE_FUZZ_VERBOSE")) {
        fprintf(stderr, "%s\n", name);
        for (size_t i = 0; i < count; i++)
            describe(&keywords[i]);
    }
    bool writes = count > ow_operator_parameter_count(op);
    for (size_t i = 0; i < ow_operator_parameter_count(op); i++)
        writes |= ow_operator_parameter(op, i)->is_written;

    remember_memory();
    const ow_status status = ow_call(name, NULL, 0, keywords, count, results, MOST_RESULTS);
    require((status == OW_OK && writes) || is_memory_unchanged(), "an argument changed");
    require(status == OW_OK || strncmp(ow_last_error(), name, strlen(name)) == 0,
            "the message does not name the operator");
    for (const ow_value *result = results; result < results + MOST_RESULTS; result++) {
        require(status == OW_OK || result->type == OW_TYPE_NONE, "a failure left a result");
        if (result->type == OW_TYPE_TENSOR)
            touch_ends(result->as.tensor);
        const ow_tensor_list *list =
            result->type == OW_TYPE_TENSOR_LIST ? result->as.tensor_list : NULL;
        for (size_t i = 0; i < ow_tensor_list_size(list); i++)
            touch_ends(ow_tensor_list_get(list, i));
    }
    return status == OW_OK;
}

static void release_all(ow_value *results) {
    for (int i = 0; i < MOST_RESULTS; i++)
        ow_value_release(&results[i]);
}

/* Mostly of the results' own shapes, so that the kernel is reached. */
static ow_value any_outputs(const ow_operator *op, const ow_value *results) {
    const size_t count = ow_operator_result_count(op);
    const ow_tensor **outputs = (const ow_tensor **)temporary(count * sizeof(ow_tensor *));
    for (size_t i = 0; i < count; i++) {
        const ow_tensor *model = results[i].as.tensor;
        outputs[i] = rarely() || ow_tensor_numel(model) > MOST_OUTPUT_ELEMENTS
                         ? any_tensor()
                         : any_tensor_like(ow_tensor_dtype(model), ow_tensor_shape(model));
    }
    return ow_value_tensors((ow_tensors){outputs, count});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin_input(data, size);
    const size_t high = (size_t)choose(256), low = (size_t)choose(256);
    const ow_operator *op = ow_operator_at((high * 256 + low) % ow_operator_count());
    begin_tensors();
    ow_keyword keywords[MOST_ARGUMENTS + 1];
    const size_t count = ow_operator_parameter_count(op);
    for (size_t i = 0; i < count; i++) {
        const ow_parameter *parameter = ow_operator_parameter(op, i);
        keywords[i] = (ow_keyword){parameter->name, any_argument(op, parameter)};
    }

    ow_value results[MOST_RESULTS];
    if (call(op, keywords, count, results) && ow_operator_has_out(op)) {
        keywords[count] = (ow_keyword){"out", any_outputs(op, results)};
        release_all(results);
        call(op, keywords, count + 1, results);
    }
    release_all(results);
    end_tensors();
    end_input();
    return 0;
}
