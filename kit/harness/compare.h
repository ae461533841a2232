/* Whether the library gave what the reference did. Each of these reports what differs. */
#pragma once

#include "kit/harness/reference.h"

bool has_status(ow_status actual, ow_status expected);

/* Its dtype, shape, device and elements, and its strides too if the library chose them. */
bool compare_tensor(const char *name, const ow_tensor *actual, const result *expected,
                    bool chose_strides);

/* The same without the elements. */
bool compare_description(const char *name, const ow_tensor *actual, const result *expected,
                         bool chose_strides);

/* A result that is no tensor. */
bool compare_value(const char *name, ow_value actual, const result *expected);
