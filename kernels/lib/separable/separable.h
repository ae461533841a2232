/* Operators on images that treat each spatial dimension apart: pools and upsamplings. An operator
 * fills in a plan. Its tensors are then brought to one dense layout, which is all that a backend
 * sees. docs/internals/images.md has the design. */
#pragma once

#include "kernels/lib/separable/axis.h"
#include "kernels/lib/views/channels_last.h"
#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

enum { OWK_DEPTH, OWK_HEIGHT, OWK_ACROSS, OWK_IMAGE_AXES };

typedef struct owk_separable_plan {
    const ow_tensor *source;       /* the input, or going backward the output's gradient */
    const ow_tensor *indices;      /* that a max pool's backward is given */
    int rank;                      /* how many of the last dimensions are spatial */
    owk_axis axes[OWK_IMAGE_AXES]; /* the first `rank` */
    int64_t divisor;               /* of every sum, beside the windows' own */
    bool is_mean, gives_indices;
    owk_geometry result;
} owk_separable_plan;

/* Sets the result's geometry from the source and the axes. */
ow_status owk_separable_lay_out(owk_separable_plan *plan, bool is_channels_last);

/* For a backward's argument, which must have the shape of the forward operator's result. */
ow_status owk_separable_check_shape(const char *name, const ow_tensor *tensor, ow_ints shape);

ow_status owk_separable_outputs(owk_call *call, const owk_separable_plan *plan);

/* Dense arrays of [planes][depth][height][width][channels], with aligned elements. For contiguous
 * tensors `channels` is 1, and for channels_last ones `planes` is the batch. */
typedef struct owk_images {
    const char *from;
    char *to;
    int64_t *indices; /* laid out as the forward operator's result */
    ow_dtype dtype;
    int64_t planes, channels;
    int64_t from_pixels, to_pixels; /* in a plane */
    owk_axis axes[OWK_IMAGE_AXES];
    int64_t divisor;
    bool is_mean; /* so a sum that overflows must be done again, scaled down */
    bool rounds;  /* to whole numbers, with halves away from zero */
} owk_images;

typedef ow_status owk_images_kernel(owk_call *call, const owk_images *images);

/* Runs a kernel in `dtype`. A tensor in another dtype or layout goes through scratch. */
#define owk_separable_run OWK_PER_TARGET(owk_separable_run)
ow_status owk_separable_run(owk_call *call, const owk_separable_plan *plan, ow_dtype dtype,
                            owk_images_kernel *kernel);

/* The same for any backend, which gives its owk_copy. */
typedef ow_status owk_images_copier(owk_call *call, const ow_tensor *to, const ow_tensor *from);
ow_status owk_separable_run_with(owk_call *call, const owk_separable_plan *plan, ow_dtype dtype,
                                 owk_images_kernel *kernel, owk_images_copier *copy);

/* The float dtype that the backend's loops take for a real one: itself, or a wider. */
#define owk_separable_float OWK_PER_TARGET(owk_separable_float)
ow_dtype owk_separable_float(ow_dtype dtype);

/* Gives each position the weighted sum of its window, in the call's dtype. */
#define owk_separable_sum OWK_PER_TARGET(owk_separable_sum)
ow_status owk_separable_sum(owk_call *call, const owk_separable_plan *plan);

/* Each backend provides these two. */
#define owk_images_take_float OWK_PER_TARGET(owk_images_take_float)
bool owk_images_take_float(ow_dtype dtype);
#define owk_sum_images OWK_PER_TARGET(owk_sum_images)
owk_images_kernel owk_sum_images;

/* A power of two by which no window's sum overflows. */
double owk_images_headroom(const owk_images *images);

OWK_END_C

/* An operator NAME has a function that checks its arguments and fills in a plan. Its shape rule and
 * its kernel both start from that. */
#define OWK_DECLARE_PLANNER(name, ...)                                                             \
    ow_status owk_plan_##name(const owk_##name##_args *args, owk_separable_plan *plan);

#define OWK_DEFINE_PLANNED_SHAPE(name, ...)                                                        \
    ow_status owk_##name##_shape(owk_call *call, const owk_##name##_args *args) {                  \
        owk_separable_plan plan;                                                                   \
        OWK_TRY(owk_plan_##name(args, &plan));                                                     \
        return owk_separable_outputs(call, &plan);                                                 \
    }

#define OWK_DEFINE_PLANNED_KERNEL(name, run)                                                       \
    ow_status OWK_KERNEL(name)(owk_call * call, const owk_##name##_args *args) {                   \
        owk_separable_plan plan;                                                                   \
        OWK_TRY(owk_plan_##name(args, &plan));                                                     \
        return run(call, &plan);                                                                   \
    }
