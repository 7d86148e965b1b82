#include "import/onnx/import.h"

#include "base/bounds.h"
#include "base/safetensors.h"

#include <stdio.h>
#include <string.h>

static bool mentions(const char *yaml, const char *name)
{
    for (const char *at = yaml; *name && (at = strstr(at + 1, name));)
        if (strchr(" \"", at[-1]) && strchr(" \",", at[strlen(name)])) return true;
    return false;
}

/* Weights with no metadata may be from Kiln 0.1.0, which marked only the spec, by a line of its
 * own. They are if that spec uses them all. */
static bool weights_are_imported(arena *pool, const char *weights, const char *spec)
{
    FILE *file = file_starts_with(weights, "") ? fopen(weights, "rb") : NULL;
    if (!file) return false;
    safetensors_header header = {0};
    const char *wrong = safetensors_read(pool, file, &header);
    fclose(file);
    if (wrong) return false;
    if (header.writer) return strcmp(header.writer, "kiln import") == 0;

    size_t size = 0;
    const bool marked =
        file_starts_with(spec, IMPORT_MARK "\n") || file_starts_with(spec, IMPORT_MARK "\r");
    const char *yaml = marked ? file_read(pool, spec, LIMIT_FILE_BYTES, &size) : NULL;
    for (size_t i = 0; yaml && i < header.entries.count; i++)
        if (!mentions(yaml, header.entries.items[i].name)) return false;
    return yaml != NULL;
}

bool import_onnx(const import_request *request, const onnx_options *options)
{
    return import_run(&(importer){convert, weights_are_imported}, request, options);
}
