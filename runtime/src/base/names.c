#include "names.h"

#define FIRST(name, ...) name
#define NAME(constant, ...) FIRST(__VA_ARGS__, 0) "\0"

_Static_assert(KILN_FEATURE_END <= 64 && KILN_QUIRK_END <= 64, "a kiln_sets holds them all");

const char kiln_type_names[] = "unset\0" KILN_TYPES(NAME);
const char kiln_storage_names[] = "unset\0" KILN_STORAGES(NAME);
const char kiln_class_names[] = "unset\0" KILN_CLASSES(NAME);
const char kiln_feature_names[] = KILN_FEATURES(NAME);
const char kiln_kind_names[] = KILN_KINDS(NAME);

const char *kiln_type_name(unsigned type)
{
    if (type == KILN_UNORM8) return "unorm8";
    return type == KILN_UNORM16 ? "unorm16" : kiln_nth_name(kiln_type_names, type);
}

const char *kiln_backend_name(unsigned backend)
{
    return kiln_nth_name(KILN_BACKENDS(NAME), backend);
}

void kiln_append_set(const char *names, uint64_t set)
{
    for (unsigned member = 0; set; member++, set >>= 1)
        if (set & 1) kiln_error_append(set > 1 ? "%s, " : "%s", kiln_nth_name(names, member));
}

void kiln_append_shape(int rank, const int64_t *shape)
{
    kiln_error_append("(");
    for (int i = 0; i < rank; i++) kiln_error_append(i ? ", %lld" : "%lld", (long long)shape[i]);
    kiln_error_append(")");
}
