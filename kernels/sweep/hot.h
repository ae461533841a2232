/* The narrower dtype that is common enough to be read directly; or, lacking one, the compute type.
 */
#pragma once

#include "kernels/common/compute.h"

#if OWK_WIDTH != 4
#define OWK_HOT OWK_COMPUTE
#define OWK_HOT_SIZE OWK_WIDTH
#elif defined(OWK_COMPUTES_FLOAT)
#define OWK_HOT OW_BFLOAT16
#define OWK_HOT_SIZE 2
#else
#define OWK_HOT OW_BOOL
#define OWK_HOT_SIZE 1
#endif
