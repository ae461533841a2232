/* Every call of a sample starts from the same generators, so that its reference can tell what it
 * draws: from ow_generator_get_state, of the sample's argument or of NULL. */
#pragma once

#include "kit/harness/trial.h"

/* Seeds the default generator. It comes before memory is watched. */
void reset_generators(uint64_t seed);

void note_generators(trial *t);
void rewind_generators(const trial *t);

/* A call that fails draws nothing, and one that is given a generator spares the default one. */
bool judge_generators(const trial *t, bool has_failed);
