/* A pass as products of patches, which is what each backend computes. */
#pragma once

#include "kernels/lib/convolution/pass.h"

OWK_BEGIN_C

/* In each group, features = image * transpose(weight) + bias. Or, to find the weight, that is
 * transpose(features) * image. The features' columns are the filters. They have
 * several taps only in a step with one group and no bias. */
typedef struct owk_pass_step {
    owk_patches features, image, weight; /* an image with no data is all ones */
    int64_t groups;
    bool finds_weight;
    char *bias; /* or NULL; it has one for each filter of each group */
    int64_t bias_step;
} owk_pass_step;

int64_t owk_count_convolution_steps(const owk_convolution_pass *pass);

/* False if that step has nothing to do. Steps must run in order. */
bool owk_describe_convolution_step(const owk_convolution_pass *pass, int64_t index,
                                   owk_pass_step *step);

OWK_END_C
