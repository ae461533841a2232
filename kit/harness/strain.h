/* A sound call in hard conditions: short of memory, on any number of threads, on a small stack. */
#pragma once

#include "kit/harness/trial.h"

/* The elements of its largest tensor, argument or result. */
int64_t size_of_trial(const trial *t);

/* Fails each allocation in turn, and sees that a warm `_out` call makes none. */
bool check_allocations(trial *t);

/* Results that may differ from the reference's must still be the same on 1, 2 and 7 threads. */
bool check_thread_counts(trial *t);

/* Marks the stack beyond what a call may use, and later, from the same frame, gives whether the
 * mark is whole. */
typedef enum stack_step { MAKE_MARK, READ_MARK } stack_step;
bool stack_mark(stack_step step);

/* An outside kernel may make tensors, and call built-in operators, so even a warm call allocates.
 */
void allow_temporaries(void);
