/* What is known to be broken or peculiar, and where. The facts are from TensorFlow Lite's GPU
 * delegate, ML Drift, llama.cpp and ViennaCL; those about PoCL and Oclgrind are measured. */
#include "base/error.h"
#include "knowledge.h"
#include "words.h"

#define ANY 0, UINT16_MAX
#define FROM(first) first, UINT16_MAX
#define BELOW(end) 0, ((end)-1)

/* A row may ask that one of the device's strings has these words. */
#define WORDS(X)                                                                                   \
    X(POCL, "portable computing")                                                                  \
    X(OCLGRIND, "oclgrind")                                                                        \
    X(E031, "e031")                                                                                \
    X(DX, "dx")                                                                                    \
    X(G78_AND_KIN, "g78|g710|g715|g925")                                                           \
    X(GE8XXX, "ge8#")
#define WORDS_TEXT(constant, text) text "\0"
enum { ALL, WORDS(KILN_ENUMERATOR) };

typedef struct rule {
    uint8_t device_class;        /* Zero: any. */
    uint16_t rank_from, rank_to; /* See kiln_read_model. An unknown model counts as the oldest. */
    uint16_t release_from, release_to; /* 100 * major + minor of the driver's release. */
    uint8_t words;
    uint8_t flush_period; /* A later row overrides an earlier one. */
    uint8_t android_api;  /* If set, only on that level. */
    uint16_t traits;
    uint8_t quirks[4]; /* Each by HAS, or zero. */
} rule;

#define HAS(name) (KILN_QUIRK_##name + 1)

#define ADRENO KILN_CLASS_ADRENO
#define MALI KILN_CLASS_MALI
#define POWERVR KILN_CLASS_POWERVR
#define APPLE KILN_CLASS_APPLE

/* Mali's and PowerVR's generations. */
enum { T6XX = 11, MIDGARD_LAST = 19, G76 = 23, BIFROST_LAST = 29 };
enum { ROGUE = 1, AXT = 4, BXE = 5, BXM = 6, BXT = 8, CXT = 9 };

// clang-format off
static const rule rules[] = {
    {0,       ANY,            ANY,         ALL, .traits = TRAIT(POINTERS) | TRAIT(SPARE_ITEMS)},
    {0,       ANY,            BELOW(701),  POCL, .quirks = {HAS(NO_IMAGE_BUFFERS)}},
    {0,       ANY,            ANY,         POCL, .quirks = {HAS(NO_ONE_HALF_PIXELS)}},
    {0,       ANY,            ANY,         OCLGRIND, .quirks = {HAS(SERIAL_BUILDS)}},

    {ADRENO,  300, 399,       ANY,         ALL, .traits = TRAIT(ROUNDS_TO_ZERO),
        .quirks = {HAS(SLOW_BORDER_SAMPLER), HAS(BAD_EVENT_TIMES)}},
    {ADRENO,  400, 499,       ANY,         ALL, .quirks = {HAS(UNLISTED_3D_WRITES)}},
    {ADRENO,  BELOW(600),     ANY,         ALL, .quirks = {HAS(ONE_LAYER_ARRAYS)}},
    {ADRENO,  BELOW(630),     ANY,         ALL, .flush_period = 16},
    {ADRENO,  FROM(600),      ANY,         ALL, .traits = TRAIT(ADRENO_6XX_UP)},
    {ADRENO,  630, 630,       ANY,         ALL, .quirks = {HAS(COMPILER_BUGS)}, .android_api = 26},
    {ADRENO,  800, 899,       4712, 4712,  E031, .quirks = {HAS(BROKEN_DRIVER)}},
    {ADRENO,  ANY,            BELOW(4700), E031, .quirks = {HAS(NO_VECTOR_BROADCAST)}},
    {ADRENO,  ANY,            BELOW(1700), DX, .quirks = {HAS(NO_VECTOR_BROADCAST)}},
    {ADRENO,  ANY,            BELOW(4500), E031, .quirks = {HAS(QUANTISED_MATMUL_BUG)}},

    {MALI,    ANY,            ANY,         ALL, .flush_period = 24,
        .quirks = {HAS(FLUSH_AT_END), HAS(LATE_COMPILE), HAS(BATCH_TIMING),
                  HAS(TUNING_LEAKS)}},
    {MALI,    T6XX, T6XX,     ANY,         ALL, .quirks = {HAS(PROFILING_HANGS)}},
    {MALI,    T6XX, MIDGARD_LAST, ANY,     ALL, .quirks = {HAS(NO_3D_IMAGES)}},
    {MALI,    T6XX, BIFROST_LAST, ANY,     ALL,
        .quirks = {HAS(KERNEL_POOL_GROWS), HAS(NO_SUB_BUFFER_IMAGES)}},
    {MALI,    G76, G76,       ANY,         ALL, .quirks = {HAS(UNLISTED_DOT8)}},
    {MALI,    ANY,            4900, 5099,  G78_AND_KIN, .quirks = {HAS(PROFILING_ABORTS)}},

    {POWERVR, ANY,            ANY,         ALL, .flush_period = 16,
        .quirks = {HAS(FLUSH_AT_END), HAS(UNLISTED_FP16)}},
    {POWERVR, ANY,            ANY,         GE8XXX, .flush_period = 4,
        .quirks = {HAS(INACCURATE_FP16)}},
    {POWERVR, ANY,            BELOW(2400), ALL, .quirks = {HAS(NO_SUB_BUFFER_IMAGES)}},
    {POWERVR, BELOW(CXT),     ANY,         ALL, .quirks = {HAS(BATCH_TIMING)}},
    {POWERVR, FROM(CXT),      ANY,         ALL, .quirks = {HAS(NO_EXHAUSTIVE_TUNING)}},
    {POWERVR, ROGUE, AXT,     ANY,         ALL, .traits = TRAIT(ROUNDS_TO_ZERO)},
    {POWERVR, BXM, BXM,       ANY,         ALL, .traits = TRAIT(ROUNDS_TO_ZERO)},
    {POWERVR, BXE, BXT,       ANY,         ALL, .traits = TRAIT(PREFERS_DOT)},

    {APPLE,   ANY,            ANY,         ALL, .traits = TRAIT(PREFERS_DOT)},
    {APPLE,   7, 8,           ANY,         ALL, .traits = TRAIT(PREFERS_LOCAL_MEMORY)},
    {APPLE,   BELOW(11),      ANY,         ALL, .traits = TRAIT(ROUNDS_TO_ZERO)},
    {APPLE,   FROM(11),       ANY,         ALL, .traits = TRAIT(BIONIC)},
    {APPLE,   FROM(14),       ANY,         ALL, .traits = TRAIT(SIMD_MATMUL)},
    {APPLE,   FROM(15),       ANY,         ALL, .traits = TRAIT(FAST_F32_MATMUL)},

    {KILN_CLASS_AMD,    ANY,  ANY,         ALL, .quirks = {HAS(NO_IMAGE_TENSORS)}},
    {KILN_CLASS_NVIDIA, ANY,  ANY,         ALL,
        .quirks = {HAS(NO_SUB_BUFFER_IMAGES), HAS(UNLISTED_3D_WRITES),
                  HAS(PADDED_LOCAL_SIZE)}},
};
// clang-format on

/* Drivers that are built on another API or compiler than the chip vendor's. */
static const char layers[] =
    "clvk|rusticl|clover|mesa|fd#|panfrost|openclon12|d3d12|portable computing";

/* These promise more than the driver lists, which only the vendor's own is known to keep. */
#define PROMISES (QUIRK(UNLISTED_3D_WRITES) | QUIRK(UNLISTED_DOT8) | QUIRK(UNLISTED_FP16))

bool kiln_device_says(const kiln_device *d, const char *pattern)
{
    const char *const texts[] = {d->name, d->version, d->driver, d->platform, d->platform_version};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (kiln_find_words(texts[i], pattern, NULL)) return true;
    return false;
}

static bool within(int64_t value, uint16_t from, uint16_t to)
{
    return value >= from && (value <= to || to == UINT16_MAX);
}

uint64_t kiln_find_quirks(kiln_device *d, int rank, int android_api)
{
    uint64_t quirks = 0;
    const int minor = d->driver_release[1];
    const int64_t release = (int64_t)d->driver_release[0] * 100 + (minor < 100 ? minor : 99);
    for (const rule *row = rules; row < rules + COUNT_OF(rules); row++) {
        if (row->device_class && row->device_class != d->device_class) continue;
        if (!within(rank, row->rank_from, row->rank_to)) continue;
        if (!within(release, row->release_from, row->release_to)) continue;
        if (row->android_api && row->android_api != android_api) continue;
        if (row->words && !kiln_device_says(d, kiln_nth_name(WORDS(WORDS_TEXT), row->words - 1U)))
            continue;
        for (size_t i = 0; i < COUNT_OF(row->quirks) && row->quirks[i]; i++)
            quirks |= KILN_WIDE_BIT(row->quirks[i] - 1);
        d->traits |= row->traits;
        if (row->flush_period) d->flush_period = row->flush_period;
    }
    if (quirks & QUIRK(COMPILER_BUGS)) d->traits &= ~TRAIT(ADRENO_6XX_UP);
    if (d->type == KILN_DEVICE_GPU && kiln_device_says(d, layers)) {
        d->traits |= TRAIT(LAYERED);
        quirks &= ~PROMISES;
    }
    if (kiln_device_says(d, "clvk")) d->flush_period = 0; /* It flushes by itself. */
    return quirks;
}
