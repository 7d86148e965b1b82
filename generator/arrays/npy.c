#include "arrays/npy.h"

#include "base/report.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\223NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, HEADER_ALIGNMENT = 64 };

typedef struct span {
    const char *at, *end;
} span;

/* The header is a Python dictionary with these three keys. */
typedef struct header {
    span descr;
    bool fortran_order, has_order, has_shape;
    array_shape shape; /* `rank` counts every axis, even past what `sizes` holds. */
} header;

static char host_order(void)
{
    const uint16_t one = 1;
    return *(const uint8_t *)&one ? '<' : '>';
}

static bool take(span *t, const char *word)
{
    while (t->at < t->end && (*t->at == ' ' || *t->at == '\n')) t->at++;
    const size_t length = strlen(word);
    if ((size_t)(t->end - t->at) < length || memcmp(t->at, word, length) != 0) return false;
    t->at += length;
    return true;
}

static bool take_string(span *t, span *out)
{
    if (!take(t, "'") && !take(t, "\"")) return false;
    *out = (span){t->at, memchr(t->at, t->at[-1], (size_t)(t->end - t->at))};
    if (out->end) t->at = out->end + 1;
    return out->end != NULL;
}

static bool is(span t, const char *word)
{
    return take(&t, word) && t.at == t.end;
}

static bool take_size(span *t, int64_t *out)
{
    const char *start = t->at;
    for (*out = 0; t->at < t->end && *t->at >= '0' && *t->at <= '9'; t->at++) {
        if (*out > (INT64_MAX - 9) / 10) return false;
        *out = *out * 10 + (*t->at - '0');
    }
    const bool found = t->at != start;
    take(t, "L"); /* Python 2 marks long integers. */
    return found;
}

static bool take_shape(span *t, array_shape *shape)
{
    *shape = (array_shape){0};
    if (!take(t, "(")) return false;
    while (!take(t, ")")) {
        int64_t size;
        if (!take_size(t, &size)) return false;
        if (shape->rank < KILN_MAX_RANK) shape->sizes[shape->rank] = size;
        shape->rank++;
        if (!take(t, ",")) return take(t, ")");
    }
    return true;
}

static bool take_entry(span *t, header *h)
{
    span key;
    if (!take_string(t, &key) || !take(t, ":")) return false;
    if (is(key, "descr")) return take_string(t, &h->descr);
    if (is(key, "shape")) return h->has_shape = take_shape(t, &h->shape);
    h->fortran_order = take(t, "True");
    return h->has_order = is(key, "fortran_order") && (h->fortran_order || take(t, "False"));
}

static bool read_header(span t, header *h, const char *name)
{
    bool ok = take(&t, "{");
    while (ok && !take(&t, "}")) {
        ok = take_entry(&t, h);
        take(&t, ",");
    }
    if (!ok && take(&t, "["))
        return REPORT_FAILURE("%s: structured dtypes are not supported", name);
    if (!ok || !h->descr.at || !h->has_order || !h->has_shape)
        return REPORT_FAILURE("%s: the .npy header is damaged", name);
    if (h->shape.rank > KILN_MAX_RANK)
        return REPORT_FAILURE("%s: rank %d is above the limit of %d", name, h->shape.rank,
                              KILN_MAX_RANK);
    return true;
}

static const char *describe_kind(char kind)
{
    switch (kind) {
    case 'c': return "complex";
    case 'f': return "long double";
    case 'O': return "object";
    case 'S':
    case 'U': return "string";
    case 'M': return "datetime";
    case 'm': return "timedelta";
    default: return "raw";
    }
}

static bool read_descr(span descr, int *type, bool *swapped, const char *name)
{
    span rest = descr;
    *swapped = take(&rest, host_order() == '<' ? ">" : "<");
    if (!*swapped && rest.at < rest.end && strchr("<>|=", *rest.at)) rest.at++;
    for (*type = 1; *type < ARRAY_TYPE_END; ++*type) {
        const element_type t = element_types[*type];
        if (is(rest, (char[]){t.kind, (char)('0' + t.size), '\0'})) return true;
    }
    return REPORT_FAILURE(
        "%s: the %s dtype '%.*s' is not supported; use a float, an integer or bool", name,
        describe_kind(*rest.at), (int)(descr.end - descr.at), descr.at);
}

static void copy_elements(array *out, const char *from, bool fortran_order, bool swapped)
{
    const size_t size = element_types[out->type].size;
    if (!fortran_order && !swapped) {
        memcpy(out->data, from, out->count * size);
        return;
    }
    for (size_t i = 0; i < out->count; i++) {
        size_t source = fortran_order ? 0 : i, rest = i;
        for (int axis = out->shape.rank - 1; fortran_order && axis >= 0; axis--) {
            const size_t length = (size_t)out->shape.sizes[axis];
            source = source * length + rest % length;
            rest /= length;
        }
        for (size_t b = 0; b < size; b++)
            ((char *)out->data)[i * size + b] = from[source * size + (swapped ? size - 1 - b : b)];
    }
}

bool npy_matches(const void *bytes, size_t size)
{
    return size >= MAGIC_SIZE && memcmp(bytes, magic, MAGIC_SIZE) == 0;
}

bool npy_read(const void *bytes, size_t size, const char *name, array *out)
{
    *out = (array){0};
    const uint8_t *b = bytes;
    if (!npy_matches(bytes, size)) return REPORT_FAILURE("%s: not a .npy file", name);
    if (size < MAGIC_SIZE + 6) return REPORT_FAILURE("%s: the file is truncated", name);
    const int version = b[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return REPORT_FAILURE("%s: .npy format version %d is not supported", name, version);

    const size_t start = MAGIC_SIZE + (version == 1 ? 4 : 6);
    size_t length = 0;
    for (size_t i = start; i > MAGIC_SIZE + 2; i--) length = length << 8 | b[i - 1];
    if (length > size - start) return REPORT_FAILURE("%s: the file is truncated", name);
    const span dictionary = {(const char *)b + start, (const char *)b + start + length};

    header h = {0};
    int type;
    bool swapped;
    if (!read_header(dictionary, &h, name) || !read_descr(h.descr, &type, &swapped, name))
        return false;
    const size_t available = size - start - length;
    if (array_size(type, &h.shape) > available)
        return REPORT_FAILURE("%s: the file is truncated: %zu bytes are too few for its shape",
                              name, available);
    if (!array_alloc(out, type, &h.shape, name)) return false;
    copy_elements(out, dictionary.end, h.fortran_order, swapped);
    return true;
}

void npy_write(const array *a, FILE *file)
{
    const element_type t = element_types[a->type];
    char line[256];
    int length = sprintf(line, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         t.size == 1 ? '|' : host_order(), t.kind, t.size);
    for (int i = 0; i < a->shape.rank; i++)
        length += sprintf(line + length, "%s%" PRId64, i ? ", " : "", a->shape.sizes[i]);
    length += sprintf(line + length, "%s), }", a->shape.rank == 1 ? "," : "");

    const int start = MAGIC_SIZE + 4;
    const int padded = ((start + length) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - start;
    fprintf(file, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 0xff, padded >> 8, padded - 1, line);
    fwrite(a->data, t.size, a->count, file);
}
