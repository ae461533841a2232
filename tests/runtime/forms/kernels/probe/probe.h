#pragma once

/* The arguments that the latest probe received, as words. Each call of this starts afresh. */
const char *probe_take_seen(void);
