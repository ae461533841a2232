#include "arguments.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tensors.h"

static const char quotes[] = "\"'";

static bool has_parameter(const ow_operator *op, const char *name) {
    for (size_t i = 0; i < ow_operator_parameter_count(op); i++)
        if (strcmp(ow_operator_parameter(op, i)->name, name) == 0)
            return true;
    return false;
}

/* The words that a parameter takes are quoted in the doc of some operator that has it. */
static const char *doc_on(const ow_parameter *parameter) {
    const size_t count = ow_operator_count(), start = (size_t)choose(256);
    for (size_t i = 0; i < count; i++) {
        const ow_operator *op = ow_operator_at((start + i) % count);
        if (has_parameter(op, parameter->name) && strpbrk(ow_operator_doc(op), quotes))
            return ow_operator_doc(op);
    }
    return "";
}

static const char *any_word(const ow_parameter *parameter) {
    if (rarely()) {
        const size_t length = (size_t)choose(256) * 8;
        return choose(4) ? memset(temporary(length + 1), '%', length) : NULL;
    }
    const char *word = "", *quote = doc_on(parameter);
    for (int left = 1 + choose(6); left > 0 && (quote = strpbrk(quote, quotes));)
        if (isalpha((unsigned char)*++quote))
            word = quote, left--;
    const size_t length = strcspn(word, quotes);
    return memcpy(temporary(length + 1), word, length);
}

/* Now and then a size of the usual shape, or one beside it. */
static int64_t any_int(void) {
    const ow_ints shape = usual_shape();
    if (shape.size == 0 || choose(8) < 7)
        return any_integer();
    const int64_t size = shape.data[choose(shape.size)], near = size + choose(3) - 1;
    return choose(2) ? -near : near;
}

static size_t any_length(const ow_parameter *parameter) {
    if (rarely())
        return (size_t)choose(70);
    if (parameter->length > 1 && !rarely())
        return (size_t)parameter->length;
    return choose(2) ? (size_t)choose(5) : usual_shape().size;
}

static ow_ints any_ints(const ow_parameter *parameter) {
    if (parameter->length <= 1 && choose(3) == 2)
        return any_shape();
    const size_t size = any_length(parameter);
    int64_t *items = temporary(size * sizeof *items);
    const int style = choose(4);
    for (size_t i = 0; i < size; i++) {
        if (style == 3) { /* a permutation */
            const int other = choose(i + 1);
            items[i] = items[other];
            items[other] = (int64_t)i;
        } else {
            items[i] = style == 2 ? choose(3) : any_int();
        }
    }
    return (ow_ints){size ? items : NULL, size};
}

static ow_generator *own_generator;

/* It outlives every input, so it is made before memory is watched. */
__attribute__((constructor)) static void make_generator(void) {
    ow_generator_new(0, &own_generator);
}

static ow_generator *seeded_generator(void) {
    ow_generator *chosen = choose(2) ? own_generator : NULL;
    ow_generator_set_state(chosen, (ow_generator_state){(uint64_t)any_int(), 0});
    return chosen;
}

static ow_value any_value(const ow_parameter *parameter, ow_type type);

static ow_value any_list(const ow_parameter *parameter, ow_type type, ow_type item_type,
                         size_t item_size) {
    const size_t size = item_type == OW_TYPE_TENSOR ? (size_t)choose(5) : any_length(parameter);
    char *items = temporary(size * item_size);
    for (size_t i = 0; i < size; i++) {
        if (parameter->has_optional_items ? choose(4) == 3 : choose(64) == 63)
            continue;
        const ow_value item = any_value(parameter, item_type);
        memcpy(items + i * item_size, &item.as, item_size);
    }
    /* Every list has this layout. */
    return (ow_value){type, .as.ints = {choose(64) == 63 ? NULL : (void *)items, size}};
}

static ow_value any_value(const ow_parameter *parameter, ow_type type) {
    switch (type) {
    case OW_TYPE_TENSOR: return ow_value_tensor(any_tensor());
    case OW_TYPE_SCALAR: return ow_value_scalar(any_scalar());
    case OW_TYPE_BOOL: return ow_value_bool(choose(2));
    case OW_TYPE_INT: return ow_value_int(any_int());
    case OW_TYPE_FLOAT: return ow_value_float(any_real());
    case OW_TYPE_STRING: return ow_value_string(any_word(parameter));
    case OW_TYPE_DTYPE:
        return ow_value_dtype(choose(4) ? (ow_dtype)choose(ow_dtype_count() + 3) : usual_dtype());
    case OW_TYPE_DEVICE: {
        const ow_device_type backend = rarely() ? OW_DEVICE_TYPE_MAX_ENUM : OW_DEVICE_CPU;
        return ow_value_device((ow_device){backend, rarely()});
    }
    case OW_TYPE_STREAM: return ow_value_stream(NULL);
    case OW_TYPE_GENERATOR: return ow_value_generator(seeded_generator());
    case OW_TYPE_LAYOUT: return ow_value_layout((ow_layout)choose(3));
    case OW_TYPE_MEMORY_FORMAT: return ow_value_memory_format((ow_memory_format)choose(7));
    case OW_TYPE_INTS: return ow_value_ints(any_ints(parameter));
    case OW_TYPE_TENSORS: return any_list(parameter, type, OW_TYPE_TENSOR, sizeof(ow_tensor *));
    case OW_TYPE_SCALARS: return any_list(parameter, type, OW_TYPE_SCALAR, sizeof(ow_scalar));
    case OW_TYPE_BOOLS: return any_list(parameter, type, OW_TYPE_BOOL, sizeof(bool));
    case OW_TYPE_FLOATS: return any_list(parameter, type, OW_TYPE_FLOAT, sizeof(double));
    case OW_TYPE_STRINGS: return any_list(parameter, type, OW_TYPE_STRING, sizeof(char *));
    default: return (ow_value){.type = type};
    }
}

ow_value any_argument(const ow_parameter *parameter) {
    const int style = choose(128);
    if (style == 127)
        return any_value(parameter, (ow_type)choose(OW_TYPE_GENERATOR + 3));
    if (style % 4 == 3 && parameter->default_value)
        return *parameter->default_value;
    if (style % 4 == 2 && parameter->is_optional)
        return ow_value_none();
    return any_value(parameter, parameter->type);
}

ow_tensors tensors_in(const ow_value *value) {
    if (value->type == OW_TYPE_TENSOR)
        return (ow_tensors){(const ow_tensor *const *)&value->as.tensor, 1};
    const bool is_list = value->type == OW_TYPE_TENSORS && value->as.tensors.data;
    return is_list ? value->as.tensors : (ow_tensors){NULL, 0};
}

static void describe_tensor(const ow_tensor *tensor) {
    const ow_ints shape = ow_tensor_shape(tensor), strides = ow_tensor_strides(tensor);
    fprintf(stderr, " <%s%s at %p,", ow_tensor_is_read_only(tensor) ? "read-only " : "",
            tensor ? ow_dtype_name(ow_tensor_dtype(tensor)) : "NULL", ow_tensor_data(tensor));
    for (size_t d = 0; d < shape.size; d++)
        fprintf(stderr, " %" PRId64 " by %" PRId64, shape.data[d], strides.data[d]);
    fputs(">", stderr);
}

void describe(const ow_keyword *argument) {
    const ow_value *value = &argument->value;
    fprintf(stderr, "  %s, of type %d:", argument->name, value->type);
    const ow_tensors tensors = tensors_in(value);
    for (size_t i = 0; i < tensors.size; i++)
        describe_tensor(tensors.data[i]);
    for (size_t i = 0; value->type == OW_TYPE_INTS && i < value->as.ints.size; i++)
        fprintf(stderr, " %" PRId64, value->as.ints.data[i]);
    switch (value->type) {
    case OW_TYPE_BOOL: fprintf(stderr, " %d", value->as.boolean); break;
    case OW_TYPE_INT: fprintf(stderr, " %" PRId64, value->as.integer); break;
    case OW_TYPE_FLOAT: fprintf(stderr, " %g", value->as.real); break;
    case OW_TYPE_DTYPE: fprintf(stderr, " %d", value->as.dtype); break;
    case OW_TYPE_STRING:
        fprintf(stderr, " %s", value->as.string ? value->as.string : "NULL");
        break;
    case OW_TYPE_SCALAR:
        fprintf(stderr, " kind %d, %" PRId64 " or %g", value->as.scalar.kind,
                value->as.scalar.as.integer, value->as.scalar.as.real);
        break;
    default: break;
    }
    fputs("\n", stderr);
}
