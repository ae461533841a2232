/* What a test can ask of the stand-in for cuFFT. */
#pragma once

namespace shim {

struct cufft_state {
    int plans, destroyed, transforms;     /* so far */
    int next_planning, next_transforming; /* the status of the next, if it is no success */
};

cufft_state &cufft();

} // namespace shim
