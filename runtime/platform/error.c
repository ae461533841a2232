#include "runtime/platform/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[1024];

const char *ow_last_error(void) { return message; }

const char *ow_status_name(ow_status status) {
    static const char *const names[] = {
        [OW_OK] = "OW_OK",
        [OW_ERROR_ARGUMENT] = "OW_ERROR_ARGUMENT",
        [OW_ERROR_TYPE] = "OW_ERROR_TYPE",
        [OW_ERROR_SHAPE] = "OW_ERROR_SHAPE",
        [OW_ERROR_INDEX] = "OW_ERROR_INDEX",
        [OW_ERROR_OVERFLOW] = "OW_ERROR_OVERFLOW",
        [OW_ERROR_ZERO_DIVISION] = "OW_ERROR_ZERO_DIVISION",
        [OW_ERROR_UNSUPPORTED] = "OW_ERROR_UNSUPPORTED",
        [OW_ERROR_NOT_FOUND] = "OW_ERROR_NOT_FOUND",
        [OW_ERROR_OVERLAP] = "OW_ERROR_OVERLAP",
        [OW_ERROR_READ_ONLY] = "OW_ERROR_READ_ONLY",
        [OW_ERROR_FIXED_STORAGE] = "OW_ERROR_FIXED_STORAGE",
        [OW_ERROR_OUT_OF_MEMORY] = "OW_ERROR_OUT_OF_MEMORY",
        [OW_ERROR_DEVICE] = "OW_ERROR_DEVICE",
        [OW_ERROR_DATA_DEPENDENT] = "OW_ERROR_DATA_DEPENDENT",
    };
    return (size_t)status < OWK_COUNT(names) ? names[status] : "unknown status";
}

void owk_set_message(const char *format, ...) {
    char text[sizeof message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

ow_status owk_prefix_error(const char *subject, ow_status status) {
    if (status != OW_OK)
        owk_set_message("%s: %s", subject, message);
    return status;
}
