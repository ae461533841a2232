#include "runtime/random/generator.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "runtime/memory/allocator.h"
#include "runtime/platform/error.h"

struct ow_generator {
    owk_block self;
    ow_generator_state state;
};

/* One lock for all generators, so that a fork can find every state whole. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ow_generator default_generator;
static bool is_default_seeded; /* by the user */
static _Thread_local ow_generator *override;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

/* Philox needs only distinct seeds, not well mixed ones. */
static void seed_default_by_clock(void) {
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t moment = (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec;
    default_generator.state = (ow_generator_state){moment ^ (uint64_t)getpid() << 42, 0};
}

static void resume_in_child(void) {
    if (!is_default_seeded)
        seed_default_by_clock();
    drop_lock();
}

/* In a static link, the host's own constructors may have run first. */
__attribute__((constructor)) static void start_default_generator(void) {
    if (!is_default_seeded)
        seed_default_by_clock();
    pthread_atfork(take_lock, drop_lock, resume_in_child);
}

static ow_generator_state *state_of(ow_generator *generator) {
    return &(generator ? generator : &default_generator)->state;
}

ow_status ow_generator_new(uint64_t seed, ow_generator **generator) {
    if (!generator)
        return owk_fail(OW_ERROR_ARGUMENT, "ow_generator_new: generator must not be NULL");
    *generator = owk_new(sizeof **generator);
    if (!*generator)
        return owk_prefix_error("ow_generator_new", OW_ERROR_OUT_OF_MEMORY);
    (*generator)->state = (ow_generator_state){seed, 0};
    return OW_OK;
}

void ow_generator_release(ow_generator *generator) {
    if (generator)
        owk_delete(generator);
}

ow_generator_state ow_generator_get_state(ow_generator *generator) {
    take_lock();
    const ow_generator_state state = *state_of(generator);
    drop_lock();
    return state;
}

ow_status ow_generator_set_state(ow_generator *generator, ow_generator_state state) {
    take_lock();
    *state_of(generator) = state;
    is_default_seeded |= !generator;
    drop_lock();
    return OW_OK;
}

ow_status ow_manual_seed(uint64_t seed) {
    return ow_generator_set_state(NULL, (ow_generator_state){seed, 0});
}

ow_generator *ow_generator_override(ow_generator *generator) {
    ow_generator *previous = override;
    override = generator;
    return previous;
}

ow_generator_state owk_generator_advance(ow_generator *generator) {
    ow_generator_state *state = state_of(generator ? generator : override);
    take_lock();
    const ow_generator_state taken = *state;
    state->offset++;
    drop_lock();
    return taken;
}

void owk_generator_retreat(ow_generator *generator, ow_generator_state taken) {
    ow_generator_state *state = state_of(generator ? generator : override);
    take_lock();
    if (state->seed == taken.seed && state->offset == taken.offset + 1)
        *state = taken;
    drop_lock();
}
