/* Failures, on stderr. */
#pragma once

#include <inttypes.h>

#include "kit/harness/array.h"

/* What the failures from now on are about. */
__attribute__((format(printf, 1, 2))) void set_subject(const char *format, ...);

/* Counts a failure, and returns false. */
__attribute__((format(printf, 1, 2))) bool fail(const char *format, ...);
int failure_count(void);

/* Where the library has no built-in operators, as under the kit's shim, an outside one that calls
 * them cannot be checked. After allow_skips, this counts such a call's status, and gives true. */
bool is_skipped(ow_status status);
void allow_skips(void);
int skip_count(void);

/* For what the tests cannot go on without. */
_Noreturn void give_up(const char *reason);
void must(ow_status status);

typedef struct text {
    char chars[400];
} text;

text ints_text(ow_ints list);
text element_text(const array *a, int64_t at);
text value_text(ow_value value);
void print_array(const array *a);
