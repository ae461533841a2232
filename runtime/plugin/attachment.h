/* What passes between this library and an outside one, which links to no copy of Opweave and
 * attaches to whichever registers it.
 *
 * Libraries that were built against any release rely on these layouts. A field is only ever added
 * at the end of its struct, with a new OWK_ATTACHMENT_VERSION, and is read only from a registry of
 * that version or later. That is why the arrays hold pointers. */
#pragma once

#include <opweave/opweave_call.h>
#include <opweave/opweave_registry.h>

#include "runtime/dispatch/recipe.h"

#define OWK_ATTACHMENT_VERSION 2 /* as OW_KERNEL_VERSION */

struct owk_call;

/* An argument or a result. */
typedef struct owk_outside_parameter {
    const char *name;
    ow_type type;
    int32_t length;
    const ow_value *default_value;
    uint16_t offset;
    bool is_optional, has_optional_items, is_keyword_only, is_written, is_promoted, is_pointed_to;
} owk_outside_parameter;

/* A call whose arguments and cell have been checked. */
typedef struct owk_outside_call {
    struct owk_call *call;
    const void *args;
    ow_value *results;
    int32_t target; /* portable, AVX2, NEON or CUDA, from 0; any other is a later instruction set */
    ow_dtype dtype;
    ow_device device;
    ow_stream stream;
} owk_outside_call;

typedef struct owk_outside_operator {
    const char *name, *schema, *doc;
    const owk_outside_parameter *const *parameters, *const *results;
    size_t parameter_count, result_count, dispatch_parameter;
    int32_t promotion; /* none, arithmetic, comparison or widening, from 0 */
    uint64_t offered[2], servable[2];
    bool has_out, is_pointwise, crosses_devices;
    /* It passes a call to the host's `run`, which comes back to `compute`. */
    ow_status (*run)(const void *args, ow_tensor *const *outputs, ow_value *results);
    ow_status (*compute)(const owk_outside_call *call);
    const ow_operator **registered; /* where the host puts its own description */
    const char *derived_from;       /* since version 2: the entry of an in-place form, or NULL */
    ow_status (*shape_rule)(const owk_outside_call *call); /* since version 2 */
} owk_outside_operator;

/* Each is outside.c's function of that name, or the runtime's with owk_ or ow_ before it. */
typedef struct owk_host {
    ow_status (*run)(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                     ow_value *results);
    __attribute__((format(printf, 1, 2))) void (*set_message)(const char *format, ...);
    ow_status (*output)(struct owk_call *call, int index, ow_dtype dtype, ow_ints shape);
    ow_status (*output_in_place)(struct owk_call *call, int index, ow_tensor *argument);
    ow_status (*output_list)(struct owk_call *call, int index, size_t size, ow_tensor ***items);
    ow_status (*output_view)(struct owk_call *call, int index, const ow_tensor *base, ow_ints shape,
                             const int64_t *strides, int64_t offset);
    void *(*scratch)(struct owk_call *call, int64_t size);
    int (*workers_for)(int64_t bytes);
    void (*parallel)(int workers, int64_t count, int64_t grain,
                     void (*task)(void *, int64_t, int64_t, int), void *context);
    ow_status (*check_fill)(const char *name, ow_scalar scalar, ow_dtype dtype);
    ow_status (*tensor_empty)(ow_dtype dtype, ow_ints shape, ow_device device, ow_tensor **tensor);
    void *(*tensor_data)(const ow_tensor *tensor);
    ow_dtype (*tensor_dtype)(const ow_tensor *tensor);
    ow_device (*tensor_device)(const ow_tensor *tensor);
    ow_ints (*tensor_shape)(const ow_tensor *tensor);
    ow_ints (*tensor_strides)(const ow_tensor *tensor);
    const char *(*dtype_name)(ow_dtype dtype);
    void (*value_release)(ow_value *value);

    /* Since version 2. */
    int32_t (*isa)(void); /* as a call's `target`, which never is AVX-512, 4 */
    ow_status (*output_in_order_of)(struct owk_call *call, int index, ow_dtype dtype, ow_ints shape,
                                    const ow_tensor *model);
    /* As a typed function does: with every argument, and either of `outputs` and `results`. */
    ow_status (*call_in_order)(const char *name, const ow_value *arguments, size_t argument_count,
                               ow_tensor *const *outputs, ow_value *results, size_t result_count);
    ow_status (*call)(const char *name, const ow_value *arguments, size_t argument_count,
                      const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                      size_t result_capacity);
    const char *(*last_error)(void);
    ow_status (*tensor_wrap_strided)(void *data, ow_dtype dtype, ow_ints shape,
                                     const ow_ints *strides, ow_device device, bool read_only,
                                     void (*release)(void *), void *context, ow_tensor **tensor);
    ow_tensor *(*tensor_retain)(const ow_tensor *tensor);
    void (*tensor_release)(ow_tensor *tensor);
    bool (*tensor_is_contiguous)(const ow_tensor *tensor);
    ow_status (*tensor_get)(const ow_tensor *tensor, ow_ints index, ow_scalar *value);
    size_t (*tensor_list_size)(const ow_tensor_list *list);
    ow_tensor *(*tensor_list_get)(const ow_tensor_list *list, size_t index);
    void (*tensor_list_release)(ow_tensor_list *list);
    ow_status (*compose)(struct owk_call *call, const owk_recipe *recipe);
} owk_host;

struct ow_registry {
    int32_t version;
    const char *prefix;
    const owk_outside_operator *const *operators; /* sorted by name */
    size_t count;
    /* Both are atomic. A host claims the registry by setting the first, fills in each operator's
     * `registered`, and then sets the second. */
    const owk_host **claimant, **host;
};
