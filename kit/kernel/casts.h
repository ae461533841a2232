/* Casts of many elements at a time, compiled for each instruction set that Opweave has. */
#pragma once

#include "kernels/lib/copy/cpu/block.h"

/* It is vectorised between a dtype and its compute type, and to float32. The runs are apart. */
typedef void owk_run_cast(owk_run to, owk_run from, int64_t count);

owk_run_cast owk_cast_run_portable, owk_cast_run_avx2, owk_cast_run_avx512, owk_cast_run_neon;

/* What they leave the other pairs of dtypes to. */
owk_run_cast owk_cast_run_plainly;

/* The one for the instruction set that the hosting copy of Opweave has picked. */
owk_run_cast *owk_best_run_cast(void);
