/* Generators of random numbers. Include <opweave/opweave.h>, not this. */
#ifndef OPWEAVE_RANDOM_H
#define OPWEAVE_RANDOM_H

#include "opweave_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** All that a generator holds. Each call that draws from it adds 1 to the offset. */
typedef struct ow_generator_state {
    uint64_t seed, offset;
} ow_generator_state;

/** A generator at offset 0. */
OW_API ow_status ow_generator_new(uint64_t seed, ow_generator **generator);

/** Does nothing for NULL. Work that a card has queued or captured does not need the generator. */
OW_API void ow_generator_release(ow_generator *generator);

OW_API ow_generator_state ow_generator_get_state(ow_generator *generator);
OW_API ow_status ow_generator_set_state(ow_generator *generator, ow_generator_state state);

/**
 * Puts the default generator at offset 0 of a seed. Until its state is set, it has another seed in
 * each process, and in each child of a fork.
 */
OW_API ow_status ow_manual_seed(uint64_t seed);

/**
 * Makes this thread's calls draw from `generator` wherever they would from the default one, or with
 * NULL ends that. It reaches operators that take no generator, such as native_dropout. Gives the
 * generator that it replaces. End it before the generator is released.
 */
OW_API ow_generator *ow_generator_override(ow_generator *generator);

#ifdef __cplusplus
}
#endif

#endif
