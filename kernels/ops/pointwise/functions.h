/* One header for them all: nvcc spends most of a small file's time on what the functions share. */
#pragma once

#include "kernels/ops/pointwise/arithmetic.h"
#include "kernels/ops/pointwise/compound.h"
#include "kernels/ops/pointwise/division.h"
#include "kernels/ops/pointwise/gradients.h"
#include "kernels/ops/pointwise/logic.h"
