/* The shim that outside projects test with is the runtime alone. */
#include "runtime/dispatch/left_out.h"

static const ow_operator *const none[] = {NULL};
static char no_names[1];

const owk_registry owk_built_in_registry = {none, 0};
const owk_packed_names owk_left_out = {NULL, NULL, 0, no_names};
