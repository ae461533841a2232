/* What a test can ask of the stand-in for cuBLAS. */
#pragma once

namespace shim {

struct cublas_state {
    int handles, products; /* made and queued so far */
    int next_status;       /* which the next product gives, if it is no success */
};

cublas_state &cublas();

} // namespace shim
