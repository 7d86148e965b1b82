#include "run/picture.h"

#include "cli/report.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef enum format { PNG, JPG, JPEG, BMP, TGA, NOT_A_PICTURE } format;

static format format_of(const char *path)
{
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".bmp", ".tga"};
    const char *ending = strrchr(path, '.');
    for (format f = PNG; ending && f < NOT_A_PICTURE; f++)
        if (strcasecmp(ending, endings[f]) == 0) return f;
    return NOT_A_PICTURE;
}

bool picture_named(const char *path)
{
    return format_of(path) != NOT_A_PICTURE;
}

#ifdef KILN_HAS_STB

#include <stb_image.h>
#include <stb_image_write.h>

enum { JPEG_QUALITY = 95, MAX_SIDE = 65535, MAX_BYTES = 1 << 29 };

bool picture_read(const void *bytes, size_t size, const char *path, array *out)
{
    *out = (array){0};
    if (size > INT_MAX) return REPORT_FAILURE("%s: too large for a picture", path);
    int width, height, channels;
    const bool deep = stbi_is_16_bit_from_memory(bytes, (int)size);
    void *pixels =
        deep ? (void *)stbi_load_16_from_memory(bytes, (int)size, &width, &height, &channels, 0)
             : (void *)stbi_load_from_memory(bytes, (int)size, &width, &height, &channels, 0);
    if (!pixels)
        return REPORT_FAILURE("%s: neither a .npy file nor a picture (%s)", path,
                              stbi_failure_reason());

    const array_shape shape = {3, {height, width, channels}};
    const bool ok = array_alloc(out, deep ? KILN_U16 : KILN_U8, &shape, path);
    if (ok) memcpy(out->data, pixels, array_size(out->type, &shape));
    out->normalized = true;
    stbi_image_free(pixels);
    return ok;
}

static void write_bytes(void *file, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, file);
}

static bool encode(const array *pixels, format f, FILE *file)
{
    const int64_t *sizes = pixels->shape.sizes;
    const int h = (int)sizes[0], w = (int)sizes[1], c = (int)sizes[2];
    switch (f) {
    case PNG: return stbi_write_png_to_func(write_bytes, file, w, h, c, pixels->data, 0);
    case BMP: return stbi_write_bmp_to_func(write_bytes, file, w, h, c, pixels->data);
    case TGA: return stbi_write_tga_to_func(write_bytes, file, w, h, c, pixels->data);
    default: return stbi_write_jpg_to_func(write_bytes, file, w, h, c, pixels->data, JPEG_QUALITY);
    }
}

static bool fill_pixels(array *pixels, const array *a, const char *path)
{
    const char kind = element_types[a->type].kind;
    for (size_t i = 0; i < a->count; i++) {
        double value = array_get(a, i);
        if (kind == 'f' || kind == 'b') value = round(fmin(fmax(value, 0), 1) * UINT8_MAX);
        if (value < 0 || value > UINT8_MAX)
            return REPORT_FAILURE("%s: element %zu is %.0f, which is not in 0..255", path, i,
                                  value);
        array_set(pixels, i, value);
    }
    return true;
}

bool picture_write(const array *a, const char *path, FILE *file)
{
    const int64_t *sizes = a->shape.sizes;
    int rank = a->shape.rank;
    for (; rank > 3 && sizes[0] == 1; rank--) sizes++;
    const array_shape shape = {3, {sizes[0], sizes[1], rank == 3 ? sizes[2] : 1}};
    if (rank < 2 || rank > 3 || shape.sizes[2] > 4 || a->count == 0)
        return REPORT_FAILURE("%s: a picture needs a height, a width and 1 to 4 channels; write "
                              "this shape to a .npy file",
                              path);
    if (sizes[0] > MAX_SIDE || sizes[1] > MAX_SIDE || a->count > MAX_BYTES)
        return REPORT_FAILURE("%s: too large for a picture", path);

    array pixels;
    const bool ok =
        array_alloc(&pixels, KILN_U8, &shape, path) && fill_pixels(&pixels, a, path) &&
        (encode(&pixels, format_of(path), file) || REPORT_FAILURE("%s: out of memory", path));
    array_free(&pixels);
    return ok;
}

#else

bool picture_read(const void *bytes, size_t size, const char *path, array *out)
{
    (void)bytes, (void)size;
    *out = (array){0};
    return REPORT_FAILURE("%s: not a .npy file, and pictures need a build with stb", path);
}

bool picture_write(const array *a, const char *path, FILE *file)
{
    (void)a, (void)file;
    return REPORT_FAILURE("%s: pictures need a build with stb", path);
}

#endif
