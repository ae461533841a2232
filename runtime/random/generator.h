/* How a call takes its share of a generator. kernels/lib/random turns that into bits. */
#pragma once

#include <opweave/opweave_random.h>

#include "runtime/platform/base.h"

OWK_BEGIN_C

/* Gives the state and moves past it, in one step. NULL is the thread's override, or the default. */
ow_generator_state owk_generator_advance(ow_generator *generator);

/* Undoes that, unless the generator has moved since. */
void owk_generator_retreat(ow_generator *generator, ow_generator_state taken);

OWK_END_C
