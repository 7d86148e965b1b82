#include "emit/settings.h"

#include "emit/spelling.h"

static const char *format_of(kiln_type type)
{
    if (type <= KILN_F16) return "rgba32f";
    return type == KILN_I8 || type == KILN_I16 || type == KILN_I32 ? "rgba32i" : "rgba32ui";
}

/* The size along that axis, if the spec fixes it. */
static const char *group_size(arena *pool, const instance *in, const kiln_variant *v,
                              kiln_code code)
{
    const char *written = code ? code_text(pool, in, v, code) : "";
    return *written && !written[strspn(written, "0123456789")] ? written : "1";
}

void put_settings(text *out, const instance *in, const kiln_variant *v, const kiln_dispatch *d)
{
    text_put(
        out,
        "#ifndef KILN_GROUP_X // Prepare defines these to suit the device and the arguments.\n");
    for (int i = 0; i < 3; i++)
        text_format(out, "#define KILN_GROUP_%c %s\n", 'X' + i,
                    group_size(out->pool, in, v, d->workgroup[i]));
    const kiln_shader *shader = d->source->shader;
    for (int i = 0; i < shader->resource_count; i++) {
        const int kind = shader->resources[i].kind;
        if (kind == KILN_RESOURCE_SHARED) text_format(out, "#define KILN_BYTES_%d 1024\n", i);
        if (kind == KILN_RESOURCE_IMAGE || kind == KILN_RESOURCE_IMAGE_BUFFER)
            text_format(out, "#define KILN_FORMAT_%d %s\n", i,
                        format_of((kiln_type)v->formats[d->slots[i].value].type));
    }
    text_put(out, "#endif\n#ifndef KILN_BLOCKS\n#define KILN_BLOCKS 4\n#endif\n");
}
