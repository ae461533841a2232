/* What a test can ask of the stand-in for cuDNN. */
#pragma once

namespace shim {

struct cudnn_state {
    int handles, rankings, passes; /* made, given and queued so far */
    int descriptors;               /* that are alive */
    int next_status;               /* which the next pass gives, if it is no success */
};

cudnn_state &cudnn();

} // namespace shim
