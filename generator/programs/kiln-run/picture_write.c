#include "programs/kiln-run/picture.h"

#include "base/report.h"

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

#include <stb_image_write.h>

const bool picture_supported = true;

enum { JPEG_QUALITY = 95, MAX_SIDE = 65535, MAX_BYTES = 1 << 29 };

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
    size_t nan_count = 0;
    for (size_t i = 0; i < a->count; i++) {
        double value = array_get(a, i);
        nan_count += isnan(value) != 0;
        if (kind == 'f' || kind == 'b') value = round(fmin(fmax(value, 0), 1) * UINT8_MAX);
        if (value < 0 || value > UINT8_MAX)
            return REPORT_FAILURE(
                "%s: element %zu is %.0f, which is not in 0..255; write a .npy file", path, i,
                value);
        array_set(pixels, i, value);
    }
    if (nan_count)
        report_as("warning", "%s: %zu of %zu elements are NaN, and are written as 0", path,
                  nan_count, a->count);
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
        return REPORT_FAILURE("%s: too large for a picture; write a .npy file", path);

    array pixels;
    const bool ok =
        array_alloc(&pixels, KILN_U8, &shape, path) && fill_pixels(&pixels, a, path) &&
        (encode(&pixels, format_of(path), file) || REPORT_FAILURE("%s: out of memory", path));
    array_free(&pixels);
    return ok;
}

#else

const bool picture_supported = false;

bool picture_write(const array *a, const char *path, FILE *file)
{
    (void)a, (void)file;
    return REPORT_FAILURE("%s: pictures need a build with stb; write a .npy file", path);
}

#endif
