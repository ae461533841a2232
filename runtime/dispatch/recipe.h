/* A composite operator, as generated code gives it to the runtime. Outside libraries have these
 * layouts too, so the rules of runtime/plugin/attachment.h hold for them. */
#pragma once

#include <opweave/opweave_call.h>

#define OWK_MAX_SLOTS 64 /* the generator refuses a composite whose calls have more results */

/* One call of another operator. */
typedef struct owk_recipe_step {
    const ow_operator *op; /* NULL in an outside library, which has only the name */
    const char *name;
    int32_t slot; /* of its first result */
    /* If it is the last call and gives every result of the composite: which of its own each is. */
    const uint8_t *gives;
    bool keeps_names; /* its messages are right for the composite's arguments as they are */
    bool reads_data;  /* a result that is no tensor is used */
} owk_recipe_step;

/* What the generated function works in. */
typedef struct owk_frame {
    const ow_value *arguments; /* to read: narrow floats may be float32 copies */
    const ow_value *originals; /* to write to, or to return */
    const ow_value *slots;     /* the results of the calls so far */
    /* There is a value for each parameter of the operator, keyword-only ones too. */
    ow_status (*call)(struct owk_frame *frame, const owk_recipe_step *step,
                      const ow_value *arguments);
    void (*drop)(struct owk_frame *frame, int slot); /* after its last use */
} owk_frame;

typedef struct owk_recipe {
    /* Makes the calls, and says which values are the results. */
    ow_status (*follow)(owk_frame *frame, ow_value *results);
    int32_t slot_count;
    bool widens;          /* one call's result goes into another, so it must not be narrow */
    owk_recipe_step copy; /* copy_, if it may be needed */
} owk_recipe;
