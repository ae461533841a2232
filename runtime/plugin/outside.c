/* Takes in another project's registry, and serves its kernels. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/dispatch/composite.h"
#include "runtime/dispatch/kernel.h"
#include "runtime/dispatch/writing.h"
#include "runtime/plugin/attachment.h"
#include "runtime/plugin/registries.h"
#include "runtime/tensor/scope.h"

_Static_assert(OWK_TARGET_CUDA == 3 && OWK_TARGET_AVX512 == 4 && OWK_PROMOTION_WIDENING == 3,
               "attachment.h pins these");
_Static_assert(sizeof(void *) != 8 ||
                   (offsetof(owk_outside_parameter, is_pointed_to) == 31 &&
                    offsetof(owk_outside_call, stream) == 40 &&
                    offsetof(owk_outside_operator, registered) == 128 &&
                    offsetof(owk_host, value_release) == 136 && offsetof(ow_registry, host) == 40),
               "libraries of version 1 have these layouts, so add fields only after them");

typedef struct adopted_operator {
    ow_operator op;
    const owk_outside_operator *outside;
    owk_dtype_set traced[OWK_BACKEND_COUNT];
    owk_parameter parameters[OWK_MAX_ARGUMENTS];
    ow_parameter results[OWK_MAX_RESULTS];
} adopted_operator;

/* Its operators are followed by the pointers to them. */
typedef struct adopted_registry {
    owk_registry_link link;
    owk_registry registry;
    adopted_operator operators[];
} adopted_registry;

/* The shape rule and the kernel, or in a call that only infers the first alone. */
static ow_status compute(owk_call *call, const void *args) {
    const owk_outside_operator *outside = ((const adopted_operator *)call->op)->outside;
    OWK_TRY(owk_check_written_arguments(call));
    OWK_TRY(owk_scope_reserve(call->op->result_count));
    /* A library has no AVX-512 kernels, and for a target that it lacks takes portable ones. */
    const owk_target target = call->target == OWK_TARGET_AVX512 ? OWK_TARGET_AVX2 : call->target;
    const owk_outside_call checked = {call,        args,         call->results, target,
                                      call->dtype, call->device, call->stream};
    ow_scope *scope = owk_scope_pause();
    const ow_status status =
        call->mode == OWK_INFERS ? outside->shape_rule(&checked) : outside->compute(&checked);
    owk_scope_resume(scope);
    return status;
}

static ow_status run(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                     ow_value *results) {
    owk_call call;
    ow_status status = owk_call_begin(&call, op, args, outputs);
    if (status == OW_OK)
        status = compute(&call, args);
    return owk_call_end(&call, status, results);
}

static ow_status output_view(owk_call *call, int index, const ow_tensor *base, ow_ints shape,
                             const int64_t *strides, int64_t offset) {
    const int size = owk_size_of(base->dtype);
    owk_geometry geometry;
    owk_span span;
    OWK_TRY(owk_contiguous(shape, &geometry));
    for (int d = 0; d < geometry.ndim; d++)
        geometry.strides[d] = strides[d];
    OWK_TRY(owk_span_of(&geometry, size, &span));
    const __int128 start = base->offset + (__int128)offset * size;
    if (span.high == span.low)
        offset = 0;
    else if (start + span.low < 0 || start + span.high > base->storage->size)
        return owk_fail(OW_ERROR_SHAPE, "the view reaches outside its storage");
    return owk_output_view(call, index, base, base->dtype, &geometry, offset * size);
}

static int32_t isa(void) { return owk_get_settings()->isa; }

static ow_status output_in_order_of(owk_call *call, int index, ow_dtype dtype, ow_ints shape,
                                    const ow_tensor *model) {
    if (!model)
        return owk_output(call, index, dtype, shape);
    owk_geometry spread, geometry;
    OWK_TRY(owk_broadcast_to("an operand", &model->geometry, shape, &spread));
    OWK_TRY(owk_dense(shape, OW_MEMORY_FORMAT_PRESERVE, &spread, &geometry));
    return owk_output_as(call, index, dtype, &geometry, call->device);
}

static ow_status call_in_order(const char *name, const ow_value *arguments, size_t argument_count,
                               ow_tensor *const *outputs, ow_value *results, size_t result_count) {
    for (size_t i = 0; results && i < result_count; i++)
        memset(&results[i], 0, sizeof *results);
    const ow_operator *op;
    OWK_TRY(ow_operator_find(name, &op));
    if (op->parameter_count != argument_count || op->result_count != result_count)
        return owk_fail(OW_ERROR_TYPE, "%s has another schema in this build of Opweave: %s", name,
                        op->schema);
    ow_keyword keywords[OWK_MAX_ARGUMENTS + 1];
    size_t positional = 0, named = 0;
    for (size_t i = 0; i < argument_count; i++) {
        if (op->parameters[i].info.is_keyword_only)
            keywords[named++] = (ow_keyword){op->parameters[i].info.name, arguments[i]};
        else
            positional++;
    }
    const ow_tensors given = {(const ow_tensor *const *)outputs, result_count};
    if (outputs)
        keywords[named++] = (ow_keyword){"out", ow_value_tensors(given)};
    return ow_operator_call(op, arguments, positional, keywords, named, results, result_count);
}

static const owk_host host = {
    .run = run,
    .set_message = owk_set_message,
    .output = owk_output,
    .output_in_place = owk_output_in_place,
    .output_list = owk_output_list,
    .output_view = output_view,
    .scratch = owk_scratch,
    .workers_for = owk_workers_for,
    .parallel = owk_parallel,
    .check_fill = owk_check_fill,
    .tensor_empty = ow_tensor_empty,
    .tensor_data = ow_tensor_data,
    .tensor_dtype = ow_tensor_dtype,
    .tensor_device = ow_tensor_device,
    .tensor_shape = ow_tensor_shape,
    .tensor_strides = ow_tensor_strides,
    .dtype_name = ow_dtype_name,
    .value_release = ow_value_release,
    .isa = isa,
    .output_in_order_of = output_in_order_of,
    .call_in_order = call_in_order,
    .call = ow_call,
    .last_error = ow_last_error,
    .tensor_wrap_strided = ow_tensor_wrap_strided,
    .tensor_retain = ow_tensor_retain,
    .tensor_release = ow_tensor_release,
    .tensor_is_contiguous = ow_tensor_is_contiguous,
    .tensor_get = ow_tensor_get,
    .tensor_list_size = ow_tensor_list_size,
    .tensor_list_get = ow_tensor_list_get,
    .tensor_list_release = ow_tensor_list_release,
    .compose = owk_compose,
};

static ow_parameter adopt_parameter(const owk_outside_parameter *from) {
    return (ow_parameter){from->name,
                          from->type,
                          from->length,
                          from->default_value,
                          from->is_optional,
                          from->has_optional_items,
                          from->is_keyword_only,
                          from->is_written,
                          false};
}

/* A kernel serves kinds of dtype, and so those that came after its library was built. */
static owk_dtype_set with_whole_kinds(owk_dtype_set dtypes) {
    owk_dtype_set whole = 0;
    for (size_t known = 0; known < ow_dtype_count(); known++)
        for (size_t i = 0; i < ow_dtype_count() && owk_set_has(dtypes, ow_dtype_at(known)); i++)
            if (owk_kind_of(ow_dtype_at(i)) == owk_kind_of(ow_dtype_at(known)))
                whole |= (owk_dtype_set)1 << ow_dtype_at(i);
    return whole;
}

static void adopt_operator(adopted_operator *to, const owk_outside_operator *from) {
    for (size_t i = 0; i < from->parameter_count; i++) {
        const owk_outside_parameter *each = from->parameters[i];
        to->parameters[i] = (owk_parameter){adopt_parameter(each), each->offset, each->is_promoted,
                                            each->is_pointed_to};
    }
    for (size_t i = 0; i < from->result_count; i++)
        to->results[i] = adopt_parameter(from->results[i]);
    to->op = (ow_operator){
        .name = from->name,
        .schema = from->schema,
        .doc = from->doc,
        .parameters = to->parameters,
        .results = to->results,
        .parameter_count = from->parameter_count,
        .result_count = from->result_count,
        .dispatch_parameter = from->dispatch_parameter,
        .promotion = (owk_promotion)from->promotion,
        .offered = {from->offered[0], from->offered[1]},
        .servable = {with_whole_kinds(from->servable[0]), with_whole_kinds(from->servable[1])},
        .traced = to->traced,
        .has_out = from->has_out,
        .is_pointwise = from->is_pointwise,
        .crosses_devices = from->crosses_devices,
        .run = from->run,
    };
    to->outside = from;
    /* A trace selects from the built-in registry, so these cells count as written already. */
    memset(to->traced, 0xff, sizeof to->traced);
    *from->registered = &to->op;
}

/* Only another outside registry can have taken a name: a built-in operator gives way. */
static ow_status check_names(const ow_registry *registry) {
    for (size_t i = 0; i < registry->count; i++) {
        const char *name = registry->operators[i]->name;
        const ow_operator *other;
        const owk_registry_link *owner = owk_find_outside(name, &other);
        if (owner)
            return owk_fail(OW_ERROR_ARGUMENT, "%s has an operator named '%s' already",
                            owner->prefix, name);
    }
    return OW_OK;
}

static ow_status adopt(const ow_registry *registry) {
    if (registry->version > OWK_ATTACHMENT_VERSION)
        return owk_fail(OW_ERROR_UNSUPPORTED,
                        "it needs kernel interface %" PRId32 ", but Opweave %s offers up to %d",
                        registry->version, ow_version(), OWK_ATTACHMENT_VERSION);
    if (__atomic_load_n(registry->host, __ATOMIC_RELAXED) == &host)
        return OW_OK;
    OWK_TRY(check_names(registry));

    /* Not from the replaceable allocator, which need not last as long as this does. */
    const size_t count = registry->count;
    adopted_registry *adopted =
        malloc(sizeof *adopted + count * (sizeof(adopted_operator) + sizeof(ow_operator *)));
    if (!adopted)
        return owk_fail(OW_ERROR_OUT_OF_MEMORY, "out of memory");
    const owk_host *nobody = NULL;
    if (!__atomic_compare_exchange_n(registry->claimant, &nobody, &host, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)) {
        free(adopted);
        return owk_fail(OW_ERROR_ARGUMENT, "another copy of Opweave in this process has it");
    }
    const ow_operator **by_name = (const ow_operator **)&adopted->operators[count];
    for (size_t i = 0; i < count; i++) {
        adopt_operator(&adopted->operators[i], registry->operators[i]);
        if (registry->version >= 2) {
            adopted->operators[i].op.derived_from = registry->operators[i]->derived_from;
            adopted->operators[i].op.shape_rule = compute;
        }
        by_name[i] = &adopted->operators[i].op;
    }
    adopted->registry = (owk_registry){by_name, count};
    adopted->link = (owk_registry_link){&adopted->registry, registry->prefix, NULL};

    owk_registry_link *last = &owk_registries;
    while (last->next)
        last = last->next;
    __atomic_store_n(registry->host, &host, __ATOMIC_RELEASE);
    __atomic_store_n(&last->next, &adopted->link, __ATOMIC_RELEASE);
    return OW_OK;
}

ow_status ow_register(const ow_registry *registry) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    if (!registry)
        return owk_fail(OW_ERROR_ARGUMENT, "the registry is NULL");
    pthread_mutex_lock(&one_at_a_time);
    const ow_status status = adopt(registry);
    pthread_mutex_unlock(&one_at_a_time);
    if (status != OW_OK)
        owk_set_message("cannot register %s: %s", registry->prefix, ow_last_error());
    return status;
}
