/* Describes a device from its strings. */
#include "knowledge.h"
#include "words.h"

/* The words that tell a GPU's class in its name, vendor, platform and version, tried in that order.
 * The platform "Apple" proves nothing, since it also hosts Intel's and AMD's GPUs. */
#define CLASS_WORDS(X)                                                                             \
    X(ADRENO, "adreno|qualcomm|fd#", "qualcomm", "qualcomm", "adreno")                             \
    X(MALI, "mali|immortalis", "arm", "arm", "")                                                   \
    X(POWERVR, "powervr", "imagination", "powervr", "")                                            \
    X(NVIDIA, "nvidia|geforce|quadro|tesla|titan", "nvidia", "nvidia", "")                         \
    X(AMD, "amd|ati|radeon|firepro|xclipse|gfx#*", "amd|advanced micro devices", "amd", "")        \
    X(INTEL, "intel|iris", "intel", "intel", "")                                                   \
    X(APPLE, "apple", "apple", "", "")

#define CLASS_OF(class_, ...) KILN_CLASS_##class_,
#define NAME_OF(class_, name, vendor, platform, version) name "\0"
#define VENDOR_OF(class_, name, vendor, platform, version) vendor "\0"
#define PLATFORM_OF(class_, name, vendor, platform, version) platform "\0"
#define VERSION_OF(class_, name, vendor, platform, version) version "\0"

static bool take_class(kiln_device *device, kiln_class device_class, const char *reason)
{
    device->device_class = device_class;
    device->class_reason = reason;
    return true;
}

static bool find_class(kiln_device *device, const char *text, const char *patterns,
                       const char *reason)
{
    static const uint8_t classes[] = {CLASS_WORDS(CLASS_OF)};
    for (size_t i = 0; i < COUNT_OF(classes); i++, patterns += strlen(patterns) + 1)
        if (kiln_find_words(text, patterns, NULL))
            return take_class(device, (kiln_class)classes[i], reason);
    return false;
}

static bool read_class(kiln_device *d)
{
    /* These two come before the type, which they report as they please. */
    if (kiln_find_words(d->name, "oclgrind", NULL)) {
        d->type = KILN_DEVICE_OTHER;
        return take_class(d, KILN_CLASS_GENERIC, "it is a simulator");
    }
    if (kiln_find_words(d->name, "llvmpipe|swiftshader|basic render driver", NULL))
        d->type = KILN_DEVICE_CPU;

    if (d->type == KILN_DEVICE_CPU) return take_class(d, KILN_CLASS_CPU, "it is a CPU");
    if (d->type != KILN_DEVICE_GPU)
        return take_class(d, KILN_CLASS_GENERIC, "it is neither a GPU nor a CPU");
    return find_class(d, d->name, CLASS_WORDS(NAME_OF), "its name says so") ||
           find_class(d, d->vendor, CLASS_WORDS(VENDOR_OF), "its vendor says so") ||
           find_class(d, d->platform, CLASS_WORDS(PLATFORM_OF), "its platform says so") ||
           find_class(d, d->version, CLASS_WORDS(VERSION_OF), "its version says so");
}

static int read_version(const char *text)
{
    kiln_match match = {0};
    kiln_find_words(text, "opencl #.#|opencl c #.#", &match);
    return match.numbers[0] % 100 * 100 + match.numbers[1] % 10 * 10;
}

static void read_release(kiln_device *d)
{
    kiln_match match = {0};
    if (d->device_class == KILN_CLASS_ADRENO)
        kiln_find_words(d->driver, "e031.#.#.#|e031.#.#|dx.#.#.#|dx.#.#", &match);
    else if (d->device_class == KILN_CLASS_MALI)
        kiln_find_words(d->version, "r#p#", &match);
    else
        kiln_find_words(d->driver, "#.#@#|#.#.#|#.#", &match);
    memcpy(d->driver_release, match.numbers, sizeof d->driver_release);
}

static void assume_limits(kiln_device *d)
{
    d->figures[KILN_FIGURE_COMPUTE_UNITS] = 1;
    d->figures[KILN_FIGURE_VECTOR_WIDTH] = 1;
    d->figures[KILN_FIGURE_WAVE_SIZE] = 1;
    d->figures[KILN_FIGURE_MAX_WORKGROUP] = 256;
    d->max_items[0] = d->max_items[1] = 256;
    d->max_items[2] = 64;
    d->max_image2d[0] = d->max_image2d[1] = 2048;
    d->max_image3d[0] = d->max_image3d[1] = d->max_image3d[2] = d->max_image_layers = 256;
    d->max_image_buffer = 65536;
    d->max_allocation = 128 << 20;
    d->max_image_args = 1;
    memset(d->vector_widths + KILN_F32, 1, KILN_TYPE_END - KILN_F32);
}

#define COPY(field) kiln_copy_trimmed(out->field, sizeof out->field, strings->field)

void kiln_classify(const kiln_device_strings *strings, kiln_device *out, kiln_sets *sets)
{
    memset(out, 0, sizeof *out);
    out->type = strings->type;
    COPY(platform);
    COPY(name);
    COPY(vendor);
    COPY(version);
    COPY(driver);
    COPY(platform_version);
    COPY(c_version);

    if (!read_class(out)) take_class(out, KILN_CLASS_GENERIC, "no known vendor is named");
    out->opencl_version = read_version(out->version);
    out->opencl_c_version = read_version(out->c_version);
    read_release(out);
    assume_limits(out);
    sets->quirks = kiln_find_quirks(out, kiln_read_model(out), strings->android_api);
    sets->features = kiln_usual_features(out);
    kiln_settle_policy(out, sets);
}

void kiln_device_classify(const kiln_device_strings *strings, kiln_device *out)
{
    kiln_sets sets;
    kiln_classify(strings, out, &sets);
}

void kiln_device_classify_sets(const kiln_device_strings *strings, kiln_sets *out)
{
    kiln_device device;
    kiln_classify(strings, &device, out);
}
