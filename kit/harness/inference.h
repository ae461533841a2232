#pragma once

#include "kit/harness/trial.h"

/* For a sample that is sound: ow_infer, given placeholders, describes the reference's results, or
 * says that they depend on the data. */
bool check_inference(const trial *t);
