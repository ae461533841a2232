/* Follows a composite's recipe. Its calls write only to tensors of their own, but for the last, so
 * a failure changes nothing. */
#include "runtime/dispatch/composite.h"

#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/output.h"
#include "runtime/platform/error.h"
#include "runtime/tensor/scope.h"

typedef struct composition {
    owk_frame frame;
    owk_call *call;
    const owk_recipe *recipe;
    owk_blank blank;
    ow_dtype rounded_to; /* the narrow float that its float32 results take; or none */
    ow_value originals[OWK_MAX_ARGUMENTS], widened[OWK_MAX_ARGUMENTS], slots[OWK_MAX_SLOTS];
    ow_tensor **copies; /* the tensors of `widened` */
    size_t copy_count;
    bool has_written_outputs;
} composition;

/* A callee's message starts with its name, which may only distract. */
static ow_status reworded(const owk_recipe_step *step, const ow_operator *callee,
                          ow_status status) {
    const size_t length = strlen(callee->name);
    const char *message = ow_last_error();
    if (status != OW_OK && status != OW_ERROR_UNSUPPORTED && step->keeps_names &&
        strncmp(message, callee->name, length) == 0 && message[length] == ':')
        owk_set_message("%s", message + length + strlen(": "));
    return status;
}

/* `outputs` may be NULL. */
static ow_status call_operator(const owk_call *call, const owk_recipe_step *step,
                               const ow_value *arguments, ow_tensor *const *outputs,
                               ow_value *results) {
    const ow_operator *op = step->op;
    if (!op)
        OWK_TRY(ow_operator_find(step->name, &op));
    owk_binding bound;
    ow_status status = owk_prefix_error(op->name, owk_bind_all(op, arguments, &bound));
    if (status == OW_OK)
        status = call->mode == OWK_INFERS ? owk_infer(op, bound.args, outputs, results)
                                          : op->run(bound.args, outputs, results);
    return reworded(step, op, status);
}

static ow_status take_step(owk_frame *frame, const owk_recipe_step *step,
                           const ow_value *arguments) {
    composition *c = (composition *)frame;
    const owk_call *call = c->call;
    if (step->reads_data && call->mode == OWK_INFERS)
        return owk_fail(OW_ERROR_DATA_DEPENDENT, "it depends on what %s finds in the data",
                        step->name);
    if (!c->blank.lender && owk_is_cpu(call->device))
        return call_operator(call, step, arguments, NULL, &c->slots[step->slot]);
    ow_tensor *outputs[OWK_MAX_RESULTS];
    for (int i = 0; i < OWK_MAX_RESULTS; i++)
        outputs[i] = &c->blank.tensor;
    c->has_written_outputs = step->gives && c->blank.lender && !c->rounded_to;
    for (size_t i = 0; c->has_written_outputs && i < call->op->result_count; i++)
        outputs[step->gives[i]] = call->given[i];
    return call_operator(call, step, arguments, outputs, &c->slots[step->slot]);
}

/* What is in scratch stays there, and may be a view that does not hold its base. */
static void drop_slot(owk_frame *frame, int slot) {
    composition *c = (composition *)frame;
    if (!c->blank.lender)
        owk_value_drop(&c->slots[slot]);
}

static ow_status copy_into(const composition *c, const ow_tensor *to, const ow_tensor *from) {
    if (c->call->mode == OWK_INFERS)
        return OW_OK;
    const ow_value arguments[] = {ow_value_tensor(to), ow_value_tensor(from)};
    return call_operator(c->call, &c->recipe->copy, arguments, NULL, NULL);
}

static bool is_narrow(ow_dtype dtype) {
    return owk_kind_of(dtype) == OWK_KIND_FLOAT && owk_size_of(dtype) < owk_size_of(OW_FLOAT32);
}

/* The narrow float in which the arguments meet, or none. A dtype among them sets the precision
 * itself. `tensor_count` is of all their tensors. */
static ow_dtype narrow_dtype(const composition *c, size_t *tensor_count) {
    const ow_operator *op = c->call->op;
    ow_dtype widest = OW_DTYPE_NONE;
    int widest_rank = 0;
    for (size_t i = 0; i < op->parameter_count; i++) {
        if (c->originals[i].type == OW_TYPE_DTYPE)
            return OW_DTYPE_NONE;
        const ow_tensors tensors = owk_tensors_in(c->call->args, &op->parameters[i]);
        *tensor_count += tensors.size;
        for (size_t j = 0; j < tensors.size; j++) {
            const ow_tensor *each = tensors.data[j];
            if (!each || owk_kind_of(each->dtype) < OWK_KIND_FLOAT)
                continue;
            const int rank =
                (each->geometry.ndim > 0) * OWK_MAX_ELEMENT_SIZE + owk_size_of(each->dtype);
            if (rank == widest_rank && each->dtype != widest) /* neither holds the other */
                widest = owk_size_of(each->dtype) == 1 ? OW_FLOAT16 : OW_FLOAT32;
            else if (rank > widest_rank)
                widest = each->dtype;
            widest_rank = (int)owk_max(widest_rank, rank);
        }
    }
    return is_narrow(widest) ? widest : OW_DTYPE_NONE;
}

/* `*wide` becomes a reference to the tensor, or to its copy in float32. */
static ow_status widen_tensor(composition *c, const ow_tensor *tensor, ow_tensor **wide) {
    if (!tensor || !is_narrow(tensor->dtype)) {
        *wide = owk_tensor_hold(tensor);
        return OW_OK;
    }
    owk_geometry geometry;
    OWK_TRY(owk_dense(owk_shape(tensor), OW_MEMORY_FORMAT_PRESERVE, &tensor->geometry, &geometry));
    OWK_TRY(owk_fill_blank(c->call, &c->blank, OW_FLOAT32, &geometry, owk_device(tensor), wide));
    return copy_into(c, *wide, tensor);
}

static ow_status widen_arguments(composition *c) {
    const ow_operator *op = c->call->op;
    size_t count = 0;
    c->rounded_to = narrow_dtype(c, &count);
    if (!c->rounded_to)
        return OW_OK;
    const int64_t bytes = (int64_t)(count * sizeof(ow_tensor *));
    if (!(c->copies = (ow_tensor **)owk_scratch_on(c->call, ow_cpu(), bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < op->parameter_count; i++) {
        const ow_tensors tensors = owk_tensors_in(c->call->args, &op->parameters[i]);
        ow_tensor **wide = c->copies + c->copy_count;
        for (size_t j = 0; j < tensors.size; j++) {
            wide[j] = NULL;
            c->copy_count++;
            OWK_TRY(widen_tensor(c, tensors.data[j], &wide[j]));
        }
        c->widened[i] = c->originals[i];
        if (c->widened[i].type == OW_TYPE_TENSOR)
            c->widened[i].as.tensor = wide[0];
        else if (c->widened[i].type == OW_TYPE_TENSORS)
            c->widened[i].as.tensors.data = (const ow_tensor *const *)wide;
    }
    c->frame.arguments = c->widened;
    return OW_OK;
}

/* As the result, or as what is to be copied into it. */
static ow_status state_tensor(composition *c, int index, const ow_tensor *made) {
    owk_call *call = c->call;
    const bool is_rounded =
        c->rounded_to && made->dtype == OW_FLOAT32 && !call->op->results[index].is_written;
    if (is_rounded || c->blank.lender)
        return owk_output_like(call, index, is_rounded ? c->rounded_to : made->dtype, made,
                               OW_MEMORY_FORMAT_PRESERVE, owk_device(made));
    owk_output_argument(call, index, made);
    return OW_OK;
}

static void move_result(composition *c, int index, ow_value made) {
    c->call->results[index] = made;
    for (int slot = 0; made.type == OW_TYPE_TENSOR_LIST && slot < c->recipe->slot_count; slot++)
        if (c->slots[slot].type == made.type &&
            c->slots[slot].as.tensor_list == made.as.tensor_list)
            c->slots[slot] = ow_value_none();
}

static ow_status follow(composition *c) {
    owk_call *call = c->call;
    const int count = (int)call->op->result_count;
    ow_value made[OWK_MAX_RESULTS];
    for (int i = 0; c->blank.lender && i < count; i++)
        if (call->given[i] && !owk_is_blank(call->given[i]))
            OWK_TRY(owk_check_output(call, i, call->given[i]));
    OWK_TRY(c->recipe->follow(&c->frame, made));
    if (c->has_written_outputs) {
        for (int i = 0; i < count; i++)
            owk_output_argument(call, i, made[i].as.tensor);
        return OW_OK;
    }
    for (int i = 0; i < count; i++) {
        if (made[i].type == OW_TYPE_TENSOR && made[i].as.tensor) /* a call may leave one out */
            OWK_TRY(state_tensor(c, i, made[i].as.tensor));
        else
            move_result(c, i, made[i]);
    }
    for (int i = 0; i < count; i++)
        if (made[i].type == OW_TYPE_TENSOR && owk_result(call, i) != made[i].as.tensor)
            OWK_TRY(copy_into(c, owk_result(call, i), made[i].as.tensor));
    return OW_OK;
}

/* With outputs to write to, all else is made in scratch, so that a warm call allocates nothing. */
static bool has_outputs(const owk_call *call) {
    if (!call->given || !call->op->has_out || call->mode != OWK_RUNS)
        return false;
    for (size_t i = 0; i < call->op->result_count; i++)
        if (!owk_is_blank(call->given[i]) || ((const owk_blank *)call->given[i])->lender)
            return true;
    return false;
}

ow_status owk_compose(owk_call *call, const owk_recipe *recipe) {
    OWK_TRY(owk_scope_reserve(call->op->result_count));
    composition c; /* set field by field, as it is large */
    c.frame = (owk_frame){c.originals, c.originals, c.slots, take_step, drop_slot};
    c.call = call;
    c.recipe = recipe;
    c.rounded_to = OW_DTYPE_NONE;
    c.has_written_outputs = false;
    c.copy_count = 0;
    owk_blank_init(&c.blank, call->device, has_outputs(call) ? call : NULL);
    for (size_t i = 0; i < call->op->parameter_count; i++)
        c.originals[i] = owk_tagged_argument(call->args, &call->op->parameters[i]);
    for (int slot = 0; slot < recipe->slot_count; slot++)
        c.slots[slot].type = OW_TYPE_NONE;

    ow_scope *scope = owk_scope_pause();
    ow_status status = recipe->widens ? widen_arguments(&c) : OW_OK;
    if (status == OW_OK)
        status = follow(&c);
    for (int slot = recipe->slot_count - 1; slot >= 0; slot--)
        owk_value_drop(&c.slots[slot]);
    for (size_t i = 0; i < c.copy_count; i++)
        owk_tensor_drop(c.copies[i]);
    owk_scope_resume(scope);
    return status;
}

ow_status owk_check_before_passing(const ow_operator *op, const void *args,
                                   ow_tensor *const *outputs, ow_value *results) {
    owk_call call;
    const ow_status status = owk_call_begin(&call, op, args, outputs);
    return status == OW_OK ? owk_call_leave(&call, status) : owk_call_end(&call, status, results);
}

ow_status owk_fail_as(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                      const owk_recipe_step *step, ow_status status) {
    OWK_TRY(owk_check_before_passing(op, args, outputs, NULL));
    return owk_prefix_error(op->name, reworded(step, step->op, status));
}

ow_status owk_infer_by_passing(owk_call *call, const owk_recipe_step *step, const void *args) {
    return reworded(step, step->op, owk_infer(step->op, args, call->given, call->results));
}
