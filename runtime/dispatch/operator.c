/* Finding operators, and asking about them.
 *
 * An outside operator hides a built-in one of the same name, so that a program goes on reaching its
 * own when a release takes that name. "opweave::" before a name always means the built-in one. */
#include "runtime/dispatch/operator.h"
#include "runtime/dispatch/left_out.h"

#include <stdlib.h>

#include "runtime/platform/error.h"
#include "runtime/plugin/registries.h"

owk_registry_link owk_registries = {&owk_built_in_registry, "Opweave", NULL};

static const owk_registry_link *after(const owk_registry_link *link) {
    return __atomic_load_n(&link->next, __ATOMIC_ACQUIRE);
}

size_t ow_operator_count(void) {
    size_t count = 0;
    for (const owk_registry_link *link = &owk_registries; link; link = after(link))
        count += link->registry->count;
    return count;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, (*(const ow_operator *const *)entry)->name);
}

static bool find_in(const owk_registry *registry, const char *name, const ow_operator **op) {
    const ow_operator *const *found = (const ow_operator *const *)bsearch(
        name, (const void *)registry->operators, registry->count, sizeof(const ow_operator *),
        compare_name);
    if (found)
        *op = *found;
    return found;
}

const owk_registry_link *owk_find_outside(const char *name, const ow_operator **op) {
    const owk_registry_link *link = after(&owk_registries);
    while (link && !find_in(link->registry, name, op))
        link = after(link);
    return link;
}

/* A hidden operator's place goes to the one that hides it: no other index moves, and a search of
 * the list agrees with ow_operator_find. */
const ow_operator *ow_operator_at(size_t index) {
    for (const owk_registry_link *link = &owk_registries; link; link = after(link)) {
        if (index < link->registry->count) {
            const ow_operator *op = link->registry->operators[index];
            owk_find_outside(op->name, &op);
            return op;
        }
        index -= link->registry->count;
    }
    return NULL;
}

static const char *next_name(const char *name) { return name + strlen(name) + 1; }

const char *ow_operator_left_out(size_t index) {
    const char *name = owk_left_out_names();
    for (; *name && index > 0; index--)
        name = next_name(name);
    return *name ? name : NULL;
}

static bool is_left_out(const char *name) {
    const char *other = owk_left_out_names();
    while (*other && strcmp(other, name) != 0)
        other = next_name(other);
    return *other;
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
    for (const char *other = owk_left_out_names(); *other; other = next_name(other))
        list_if_overload(&overloads, name, other);
    return owk_fail(OW_ERROR_NOT_FOUND, "no operator is named '%s'%s", name, overloads.text);
}

static const char *without_own_namespace(const char *name) {
    static const char own[] = "opweave::";
    return strncmp(name, own, strlen(own)) == 0 ? name + strlen(own) : name;
}

ow_status ow_operator_find(const char *name, const ow_operator **op) {
    const ow_operator *discarded;
    op = op ? op : &discarded;
    *op = NULL;
    if (!name)
        return owk_fail(OW_ERROR_ARGUMENT, "the operator's name is NULL");
    const char *built_in = without_own_namespace(name);
    if (owk_find_outside(name, op) || find_in(&owk_built_in_registry, built_in, op))
        return OW_OK;
    if (is_left_out(built_in))
        return owk_fail(OW_ERROR_UNSUPPORTED,
                        "%s: this slim build leaves it out: add %s to -Dops, and rebuild", name,
                        built_in);
    return not_found(name);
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
