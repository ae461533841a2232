/* Finding operators, and asking about them. */
#include "runtime/operator.h"

#include <stdlib.h>

#include "runtime/error.h"

size_t ow_operator_count(void) { return owk_built_in_registry.count; }

const ow_operator *ow_operator_at(size_t index) {
    return index < ow_operator_count() ? owk_built_in_registry.operators[index] : NULL;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, (*(const ow_operator *const *)entry)->name);
}

static const char *next_name(const char *name) { return name + strlen(name) + 1; }

const char *ow_operator_left_out(size_t index) {
    const char *name = owk_built_in_registry.left_out;
    for (; *name && index > 0; index--)
        name = next_name(name);
    return *name ? name : NULL;
}

static void list_if_overload(owk_text *list, const char *name, const char *other) {
    const size_t base_length = strcspn(name, ".");
    if (strcspn(other, ".") == base_length && strncmp(other, name, base_length) == 0)
        owk_append(list, "%s%s", list->text[0] ? ", " : "; there is ", other);
}

static ow_status not_found(const char *name) {
    owk_text overloads = {""};
    for (size_t i = 0; i < ow_operator_count(); i++)
        list_if_overload(&overloads, name, ow_operator_at(i)->name);
    for (const char *other = owk_built_in_registry.left_out; *other; other = next_name(other)) {
        if (strcmp(other, name) == 0)
            return owk_fail(OW_ERROR_UNSUPPORTED,
                            "%s: this slim build leaves it out: add %s to -Dops, and rebuild", name,
                            name);
        list_if_overload(&overloads, name, other);
    }
    return owk_fail(OW_ERROR_NOT_FOUND, "no operator is named '%s'%s", name, overloads.text);
}

ow_status ow_operator_find(const char *name, const ow_operator **op) {
    if (op)
        *op = NULL;
    if (!name)
        return owk_fail(OW_ERROR_ARGUMENT, "the operator's name is NULL");
    const ow_operator *const *found = (const ow_operator *const *)bsearch(
        name, (const void *)owk_built_in_registry.operators, owk_built_in_registry.count,
        sizeof(const ow_operator *), compare_name);
    if (!found)
        return not_found(name);
    if (op)
        *op = *found;
    return OW_OK;
}

const char *ow_operator_name(const ow_operator *op) { return op ? op->name : NULL; }
const char *ow_operator_schema(const ow_operator *op) { return op ? op->schema : NULL; }
const char *ow_operator_doc(const ow_operator *op) { return op ? op->doc : NULL; }
bool ow_operator_has_out(const ow_operator *op) { return op && op->has_out; }
size_t ow_operator_parameter_count(const ow_operator *op) { return op ? op->parameter_count : 0; }
size_t ow_operator_result_count(const ow_operator *op) { return op ? op->result_count : 0; }

bool ow_operator_supports(const ow_operator *op, ow_dtype dtype, ow_device_type backend) {
    return op && (uint32_t)backend < OWK_BACKEND_COUNT && owk_set_has(op->offered[backend], dtype);
}

const ow_parameter *ow_operator_parameter(const ow_operator *op, size_t index) {
    return op && index < op->parameter_count ? &op->parameters[index].info : NULL;
}

const ow_parameter *ow_operator_result(const ow_operator *op, size_t index) {
    return op && index < op->result_count ? &op->results[index] : NULL;
}
