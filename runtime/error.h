/* The calling thread's error message, and ways to put values into it. */
#pragma once

#include "runtime/base.h"

OWK_BEGIN_C

/* Sets the message and gives `status`: `return owk_fail(OW_ERROR_SHAPE, "...", ...);`. A macro, so
 * that compilers and analysers can see that the result is no success. */
#define owk_fail(status, ...) (owk_set_message(__VA_ARGS__), (status))

__attribute__((cold, format(printf, 1, 2))) void owk_set_message(const char *format, ...);

/* Puts "subject: " before the message if `status` is a failure, and returns it. */
ow_status owk_blame(const char *subject, ow_status status);

/* Text returned by value, which lives long enough to be an argument: `owk_shape_text(x).text`. */
typedef struct owk_text {
    char text[256];
} owk_text;

__attribute__((format(printf, 2, 3))) void owk_append(owk_text *text, const char *format, ...);

owk_text owk_ints_text(ow_ints ints);
owk_text owk_shape_text(const ow_tensor *tensor);
owk_text owk_scalar_text(ow_scalar scalar);
owk_text owk_device_text(ow_device device);

OWK_END_C
