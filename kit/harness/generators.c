#include "kit/harness/generators.h"

#include "kit/harness/report.h"

static ow_generator *own;

void reset_generators(uint64_t seed) {
    if (!own)
        must(ow_generator_new(seed, &own));
    must(ow_manual_seed(seed));
}

static ow_generator_state any_state(void) {
    const uint64_t seed = random_bits();
    return (ow_generator_state){seed, one_in(2) ? 0 : random_bits()};
}

ow_generator *any_generator(void) {
    must(ow_generator_set_state(NULL, any_state()));
    must(ow_generator_set_state(own, any_state()));
    return one_in(3) ? NULL : own;
}

void note_generators(trial *t) {
    t->default_state = ow_generator_get_state(NULL);
    t->own_state = ow_generator_get_state(own);
}

void rewind_generators(const trial *t) {
    must(ow_generator_set_state(own, t->own_state));
    must(ow_generator_set_state(NULL, t->default_state));
}

static bool is_at(ow_generator *generator, ow_generator_state state) {
    const ow_generator_state now = ow_generator_get_state(generator);
    return now.seed == state.seed && now.offset == state.offset;
}

bool judge_generators(const trial *t, bool has_failed) {
    const bool has_spared_default = is_at(NULL, t->default_state);
    if (has_failed && !(has_spared_default && is_at(own, t->own_state)))
        return fail("the call failed, but moved a generator");
    for (size_t i = 0; i < t->argument_count; i++)
        if (t->values[i].type == OW_TYPE_GENERATOR && !has_spared_default)
            return fail("it was given a generator, but moved the default one");
    return true;
}
