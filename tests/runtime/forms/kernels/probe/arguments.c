/* Shape rules that write down their arguments. */
#include "kernels/probe/probe.h"
#include "probe_kernels.h"

static owk_text seen;

const char *probe_take_seen(void) {
    static owk_text taken;
    taken = seen;
    seen.text[0] = '\0';
    return taken.text;
}

static void note(const char *word) { owk_append(&seen, "%s%s", seen.text[0] ? " " : "", word); }

/* Each takes NULL for None. */

static void note_tensor(const ow_tensor *tensor) {
    note(tensor ? owk_shape_text(tensor).text : "None");
}

static void note_scalar(ow_scalar scalar) { note(owk_scalar_text(scalar).text); }
static void note_bool(const bool *flag) { note_scalar(flag ? ow_bool(*flag) : ow_none()); }
static void note_int(const int64_t *count) { note_scalar(count ? ow_int(*count) : ow_none()); }
static void note_float(const double *real) { note_scalar(real ? ow_float(*real) : ow_none()); }

static void note_text(const char *text) {
    note(text ? "'" : "None");
    if (text)
        owk_append(&seen, "%s'", text);
}

static void note_device(const ow_device *device) {
    note(device ? owk_device_text(*device).text : "None");
}

/* The tests' streams point at their own names. */
static void note_stream(const ow_stream *stream) {
    note(!stream ? "None" : *stream ? *stream : "default");
}

static void note_tensors(const ow_tensors *tensors) {
    note(tensors ? "(" : "None");
    for (size_t i = 0; tensors && i < tensors->size; i++)
        note_tensor(tensors->data[i]);
    if (tensors)
        note(")");
}

ow_status owk_required_shape(owk_call *call, const owk_required_args *args) {
    (void)call;
    note_tensor(args->self);
    note_scalar(args->scalar);
    note_bool(&args->flag);
    note_int(&args->count);
    note_float(&args->real);
    note_text(args->text);
    note(ow_dtype_name(args->dtype));
    note_device(&args->device);
    note_stream(&args->stream);
    note_scalar(ow_int(args->layout));
    note_scalar(ow_int(args->format));
    return OW_OK;
}

ow_status owk_optional_shape(owk_call *call, const owk_optional_args *args) {
    (void)call;
    note_tensor(args->other);
    note_scalar(args->scalar);
    note_bool(args->flag);
    note_int(args->count);
    note_float(args->real);
    note_text(args->text);
    note(ow_dtype_name(args->dtype));
    note_device(args->device);
    note_stream(args->stream);
    note_scalar(ow_int(args->layout));
    note_scalar(ow_int(args->format));
    note(args->ints ? owk_ints_text(*args->ints).text : "None");
    note_tensors(args->tensors);
    return OW_OK;
}

ow_status owk_lists_shape(owk_call *call, const owk_lists_args *args) {
    note(ow_dtype_name(call->dtype));
    note_tensors(&args->tensors);
    note_tensors(&args->holes);
    for (size_t i = 0; i < args->scalars.size; i++)
        note_scalar(args->scalars.data[i]);
    note("|");
    for (size_t i = 0; i < args->flags.size; i++)
        note_bool(&args->flags.data[i]);
    note(owk_ints_text(args->ints).text);
    for (size_t i = 0; i < args->reals.size; i++)
        note_float(&args->reals.data[i]);
    for (size_t i = 0; i < args->texts.size; i++)
        note_text(args->texts.data[i]);
    return OW_OK;
}
