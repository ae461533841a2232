#include "kit/harness/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRINTED_ELEMENTS = 40 };

static text subject;
static int failures;

void set_subject(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject.chars, sizeof subject.chars, format, arguments);
    va_end(arguments);
}

bool fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "FAILED %s: ", subject.chars);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    failures++;
    return false;
}

static bool may_skip;
static int skips;

bool is_skipped(ow_status status) {
    const bool skipped = may_skip && status == OW_ERROR_NOT_FOUND;
    skips += skipped;
    return skipped;
}

void allow_skips(void) { may_skip = true; }
int skip_count(void) { return skips; }

int failure_count(void) { return failures; }

void give_up(const char *reason) {
    fail("%s", reason);
    exit(EXIT_FAILURE);
}

void must(ow_status status) {
    if (status != OW_OK)
        give_up(ow_last_error());
}

__attribute__((format(printf, 2, 3))) static void append(text *to, const char *format, ...) {
    const size_t used = strlen(to->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->chars + used, sizeof to->chars - used, format, arguments);
    va_end(arguments);
}

text ints_text(ow_ints list) {
    text made = {"["};
    for (size_t i = 0; i < list.size; i++)
        append(&made, "%s%" PRId64, i ? ", " : "", list.data[i]);
    append(&made, "]");
    return made;
}

static text number_text(number value) {
    text made = {""};
    append(&made, "%.20Lg", value.real);
    if (value.imaginary != 0)
        append(&made, "%+.20Lgi", value.imaginary);
    return made;
}

text element_text(const array *a, int64_t at) {
    text made = number_text(number_at(a, at));
    if (kind_of(a->dtype) == REAL || kind_of(a->dtype) == BOOLEAN)
        append(&made, " (%#" PRIx64 ")", load_bits(element_at(a, at), a->dtype));
    return made;
}

text value_text(ow_value value) {
    text made = {""};
    switch (value.type) {
    case OW_TYPE_NONE: return (text){"None"};
    case OW_TYPE_SCALAR: return number_text(scalar_number(value.as.scalar));
    case OW_TYPE_FLOAT: return number_text(real_number(value.as.real));
    case OW_TYPE_INTS: return ints_text(value.as.ints);
    case OW_TYPE_BOOL: append(&made, "%s", value.as.boolean ? "True" : "False"); break;
    case OW_TYPE_INT: append(&made, "%" PRId64, value.as.integer); break;
    case OW_TYPE_STRING: append(&made, "'%s'", value.as.string); break;
    case OW_TYPE_DTYPE: append(&made, "%s", ow_dtype_name(value.as.dtype)); break;
    case OW_TYPE_DEVICE: append(&made, "device type %d", (int)value.as.device.type); break;
    case OW_TYPE_MEMORY_FORMAT: append(&made, "format %d", (int)value.as.memory_format); break;
    case OW_TYPE_GENERATOR: return (text){"a generator"};
    default: append(&made, "a value of type %d", (int)value.type);
    }
    return made;
}

void print_array(const array *a) {
    fprintf(stderr, "%s %s, strides %s, %d bytes off alignment%s:", ow_dtype_name(a->dtype),
            ints_text(shape_of(a)).chars, ints_text(strides_of(a)).chars, a->shift,
            a->is_on_host ? ", on the host" : "");
    for (int64_t at = 0; at < a->count && at < PRINTED_ELEMENTS; at++)
        fprintf(stderr, " %.9Lg", number_at(a, at).real);
    fputs(a->count > PRINTED_ELEMENTS ? " ...\n" : "\n", stderr);
}
