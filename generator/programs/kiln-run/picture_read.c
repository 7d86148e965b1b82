/* stb decodes. This refuses what it would misread in silence, and adds what it leaves out. */
#include "base/report.h"
#include "programs/kiln-run/picture.h"

#ifdef KILN_HAS_STB

#include <ctype.h>
#include <limits.h>
#include <stb_image.h>
#include <string.h>

enum { GIF_BACKGROUND = 11 }; /* The byte that holds its index. */

typedef struct reader {
    const uint8_t *bytes;
    size_t size, at;
    const char *buffer; /* stb's own, which it fills first, and ahead of its needs. */
    bool starved;       /* stb needed bytes past the end. It goes on as if they were zeros. */
} reader;

static int read_bytes(void *user, char *to, int wanted)
{
    reader *r = user;
    const size_t left = r->size - r->at, count = left < (size_t)wanted ? left : (size_t)wanted;
    if (!r->buffer) r->buffer = to;
    if (to == r->buffer ? !count : count < (size_t)wanted) r->starved = true;
    memcpy(to, r->bytes + r->at, count);
    /* Around a small frame, stb swaps a background's red and blue. Index 0 is transparent. */
    if (!r->at && count > GIF_BACKGROUND && !memcmp(to, "GIF8", 4)) to[GIF_BACKGROUND] = 0;
    r->at += count;
    return (int)count;
}

static void skip_bytes(void *user, int count)
{
    reader *r = user;
    r->at = (size_t)count < r->size - r->at ? r->at + (size_t)count : r->size;
}

static int at_end(void *user)
{
    const reader *r = user;
    return r->at == r->size;
}

static bool starts_with(const reader *r, const char *magic)
{
    return r->size >= strlen(magic) && memcmp(r->bytes, magic, strlen(magic)) == 0;
}

/* The kind of picture, if stb would take it and give wrong pixels. */
static const char *misread_kind(const reader *r)
{
    const uint8_t *b = r->bytes;
    if (starts_with(r, "#?")) return "a Radiance HDR picture";
    if (starts_with(r, "8BPS")) return "a Photoshop file";
    if (starts_with(r, "S\x80\xf6")) return "a Softimage picture";
    if (r->size < 18) return NULL;
    if (starts_with(r, "\x89PNG") && !memcmp(b + 12, "CgBI", 4)) return "Apple's variant of PNG";
    if (starts_with(r, "BM") && b[14] == 12 && r->size > 24 && b[24] < 24)
        return "an OS/2 BMP with a palette";
    /* Of the formats that stb knows, only TGA has 0 or 1 as its second byte. */
    if (b[1] > 1 || !stbi_info_from_memory(b, (int)r->size, &(int){0}, &(int){0}, &(int){0}))
        return NULL;
    if (b[17] & 0xd0) return "a TGA that is stored from right to left or interleaved";
    return b[1] && (b[3] || b[4]) ? "a TGA whose palette does not start at 0" : NULL;
}

/* The next number of a PNM header, or 0. */
static int pnm_number(reader *r)
{
    for (bool comment = false; r->at < r->size; r->at++) {
        const int c = r->bytes[r->at];
        comment = c == '#' || (comment && c != '\n' && c != '\r');
        if (!comment && !isspace(c)) break;
    }
    int value = 0;
    for (; r->at < r->size && isdigit(r->bytes[r->at]) && value < INT_MAX / 10; r->at++)
        value = 10 * value + (r->bytes[r->at] - '0');
    return value;
}

/* stb does not report a PNM's maxval, and leaves its wide samples big-endian. */
static bool finish_pnm(reader r, const char *path, array *out)
{
    r.at = strlen("P5");
    const int width = pnm_number(&r), height = pnm_number(&r);
    out->white = pnm_number(&r);
    const size_t size = array_size(out->type, &out->shape), left = r.size - r.at;
    if (left <= size) return REPORT_FAILURE("%s: the file is truncated", path);
    if (!width || !height || !out->white)
        return REPORT_FAILURE("%s: the header needs a width, a height and a maxval above 0", path);
    if (!isspace(r.bytes[r.at]))
        return REPORT_FAILURE("%s: only a newline or a space may follow the maxval", path);
    const uint8_t *samples = r.bytes + r.at + 1;
    if (left > size + 1 && samples[-1] == '\r' && samples[0] == '\n')
        return REPORT_FAILURE("%s: CRLF follows the maxval; write the file in binary mode", path);
    for (size_t i = 0; i < out->count; i++) {
        const int value =
            out->type == KILN_U8 ? samples[i] : samples[2 * i] << 8 | samples[2 * i + 1];
        if (value > out->white)
            return REPORT_FAILURE("%s: sample %zu is %d, above the maxval of %d", path, i, value,
                                  out->white);
        array_set(out, i, value);
    }
    return true;
}

bool picture_read(const void *bytes, size_t size, const char *path, array *out)
{
    static const stbi_io_callbacks io = {read_bytes, skip_bytes, at_end};
    *out = (array){0};
    if (size > INT_MAX) return REPORT_FAILURE("%s: too large for a picture", path);
    reader r = {.bytes = bytes, .size = size};
    const char *kind = misread_kind(&r);
    if (kind)
        return REPORT_FAILURE("%s: cannot read %s; save it as .npy or a plain PNG", path, kind);

    int width, height, channels;
    const bool deep = stbi_is_16_bit_from_memory(bytes, (int)size);
    void *pixels = deep
                       ? (void *)stbi_load_16_from_callbacks(&io, &r, &width, &height, &channels, 0)
                       : (void *)stbi_load_from_callbacks(&io, &r, &width, &height, &channels, 0);
    const char *reason = stbi_failure_reason() ? stbi_failure_reason() : "damaged";
    if (!pixels && strcmp(reason, "unknown image type") == 0)
        return REPORT_FAILURE(
            "%s: neither a .npy file nor a PNG, JPEG, BMP, GIF, TGA, or binary PGM "
            "or PPM picture",
            path);
    bool ok = !r.starved || REPORT_FAILURE("%s: the file is truncated", path);
    if (!pixels)
        return ok && REPORT_FAILURE("%s: cannot read this picture (%s); save it as .npy or a plain "
                                    "PNG",
                                    path, reason);

    const array_shape shape = {3, {height, width, channels}};
    ok = ok && array_alloc(out, deep ? KILN_U16 : KILN_U8, &shape, path);
    if (ok) memcpy(out->data, pixels, array_size(out->type, &shape));
    out->normalized = true;
    stbi_image_free(pixels);
    return ok && (!(starts_with(&r, "P5") || starts_with(&r, "P6")) || finish_pnm(r, path, out));
}

#else

bool picture_read(const void *bytes, size_t size, const char *path, array *out)
{
    (void)bytes, (void)size;
    *out = (array){0};
    return REPORT_FAILURE("%s: not a .npy file, and pictures need a build with stb", path);
}

#endif
