#include "passes/host.h"

#include "kiln_views.h"

#include <stdalign.h>

#define FIELD(type)                                                                                \
    {                                                                                              \
#type, sizeof(type), alignof(type)                                                         \
    }
/* Spelled out, since a second macro would expand `bool` before it became text. */
#define SCALAR(constant, name, bytes, type) [constant] = {#type, sizeof(type), alignof(type)},

host_field host_field_of(const kiln_arg *a)
{
    static const host_field scalars[KILN_TYPE_END] = {KILN_TYPES(SCALAR)};
    static const host_field others[KILN_KIND_END] = {
        [KILN_KIND_INTS] = FIELD(kiln_ints),     [KILN_KIND_BUFFER] = FIELD(kiln_buffer),
        [KILN_KIND_TENSOR] = FIELD(kiln_tensor), [KILN_KIND_TEXTURE] = FIELD(kiln_texture),
        [KILN_KIND_CUSTOM] = FIELD(cl_mem),      [KILN_KIND_WEIGHTS] = FIELD(kiln_weights)};
    host_field field = a->kind == KILN_KIND_SCALAR ? scalars[a->type] : others[a->kind];
    if (kiln_arg_is_vector(a)) field.size *= a->lanes;
    return field;
}
