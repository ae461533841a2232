/* Takes an operator through its cells, and each cell through its samples. */
#include "kit/harness/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/harness/generators.h"
#include "kit/harness/inference.h"
#include "kit/harness/misuse.h"
#include "kit/harness/report.h"
#include "kit/harness/strain.h"
#include "kit/harness/watched_memory.h"

enum { LIGHT_DIVISOR = 4, MISUSED_SAMPLES = 2, STRAIN_GROWTH = 3 };

static const operator_check *check;
static check_options options;

static struct cell {
    ow_dtype dtype;
    bool is_listed, is_settled, is_strained;
    int samples, successes, misused;
    int64_t strained_size;
} cell;

ow_device checked_device(void) { return options.device; }

ow_dtype checked_dtype(void) { return cell.dtype; }

void set_checked_device(ow_device device) { options.device = device; }

bool is_full_pass(void) { return !options.is_light; }

int rounds(int count) {
    if (cell.is_settled)
        return 0;
    return options.is_light ? (count + LIGHT_DIVISOR - 1) / LIGHT_DIVISOR : count;
}

void use_several_threads(void) { setenv("OPWEAVE_NUM_THREADS", "7", false); }

static const char *backend_name(void) {
    return options.device.type == OW_DEVICE_CPU ? "cpu" : "cuda";
}

const char *target_name(void) { return options.device.type == OW_DEVICE_CPU ? ow_isa() : "cuda"; }

static bool contains(const ow_dtype *list, ow_dtype dtype) {
    while (*list != OW_DTYPE_NONE && *list != dtype)
        list++;
    return *list == dtype;
}

/* Samples that are each much larger than the last take other paths, and cost little together. */
static bool check_strain(trial *t) {
    const int64_t size = size_of_trial(t);
    if (!cell.is_strained || t->status != OW_OK || size <= STRAIN_GROWTH * cell.strained_size)
        return true;
    cell.strained_size = size;
    return check_allocations(t) && check_thread_counts(t);
}

static bool check_listed(trial *t, const void *args) {
    const int skips = skip_count();
    t->status = check->reference(args, t->expected);
    cell.successes += t->status == OW_OK;
    if (options.is_light || options.is_once) {
        if (!check_call(t, (call_form)(cell.samples % FORM_COUNT)))
            return false;
    } else if (!check_call(t, TYPED) || !check_call(t, TYPED_OUT) ||
               !check_call(t, one_in(2) ? BY_NAME : BY_NAME_OUT)) {
        return false;
    }
    cell.is_settled = skip_count() > skips;
    if (cell.is_settled)
        return true;
    if (check->infers && t->status == OW_OK && !check_inference(t))
        return false;
    if (!check_strain(t))
        return false;
    if (cell.misused == MISUSED_SAMPLES || !suits_misuse(t))
        return true;
    cell.misused++;
    return check_misuse(t);
}

static bool check_unlisted(trial *t) {
    const cell_lists *cells = &check->cells[options.device.type];
    const char *dtype = ow_dtype_name(cell.dtype);
    char message[1024];
    FILE *stream = fmemopen(message, sizeof message, "w");
    if (!stream)
        give_up("out of memory");
    fprintf(stream, "%s: %s is not supported on %s (supported: ", check->name, dtype,
            backend_name());
    for (const ow_dtype *listed = cells->listed; *listed != OW_DTYPE_NONE; listed++)
        fprintf(stream, "%s%s", listed == cells->listed ? "" : ", ", ow_dtype_name(*listed));
    fprintf(stream, "%s). ", cells->listed[0] == OW_DTYPE_NONE ? "nothing" : "");
    if (cells->left_out >> cell.dtype & 1)
        fprintf(stream, "This slim build leaves it out: add %s to -Ddtypes", dtype);
    else if (cells->servable >> cell.dtype & 1)
        fprintf(stream, "To add it, put `%s_%s: true` under %s in ops.yaml", backend_name(), dtype,
                check->entry);
    else
        fprintf(stream, "Its kernel cannot serve %s", dtype);
    fclose(stream);

    t->status = OW_ERROR_UNSUPPORTED;
    t->message = message;
    cell.is_settled = true;
    return check_call(t, TYPED) && check_call(t, BY_NAME);
}

void check_sample(const void *args) {
    if (!cell.is_settled) {
        trial *t = new_trial(check, args);
        cell.samples++;
        if (!(cell.is_listed ? check_listed(t, args) : check_unlisted(t))) {
            describe_trial(t, cell.samples);
            cell.is_settled = true;
        }
    }
    release_allocations();
}

static void check_cell(const ow_operator *op, ow_dtype dtype, bool is_listed) {
    cell = (struct cell){.dtype = dtype, .is_listed = is_listed};
    cell.is_strained = contains(check->cells[options.device.type].light, dtype);
    set_subject("%s, %s, %s", check->name, ow_dtype_name(dtype), target_name());
    seed_random(options.seed);
    stir_random(check->name);
    stir_random(ow_dtype_name(dtype));
    stir_random(target_name());

    if (ow_operator_supports(op, dtype, options.device.type) != is_listed)
        fail("ow_operator_supports disagrees with the registry");
    reset_generators(options.seed);
    watch_memory();
    check->samples(dtype);
    release_allocations();
    const int64_t leaked = stop_watching_memory();
    if (leaked != 0)
        fail("%" PRId64 " blocks of memory were not released", leaked);
    if (!cell.is_settled && cell.successes == 0)
        fail("it has no sample that the reference accepts");
}

check_totals run_check(const operator_check *checked, check_options chosen) {
    check = checked;
    options = chosen;
    const cell_lists *cells = &check->cells[options.device.type];
    const ow_operator *op;
    must(ow_operator_find(check->name, &op));

    check_totals totals = {.failures = -failure_count()};
    for (size_t i = 0; i < ow_dtype_count(); i++) {
        const ow_dtype dtype = ow_dtype_at(i);
        const bool is_listed = contains(cells->listed, dtype);
        if (options.dtype != OW_DTYPE_NONE
                ? dtype != options.dtype
                : options.is_light && is_listed && !contains(cells->light, dtype))
            continue;
        check_cell(op, dtype, is_listed);
        totals.cells += is_listed;
        totals.refusals += !is_listed;
        totals.samples += cell.samples;
    }
    totals.failures += failure_count();
    return totals;
}
