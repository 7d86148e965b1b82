/* What each driver's answers come to: features, limits, storages and compiler options. */
#include "device/device.h"
#include "device/knowledge.h"
#include "expect.h"
#include "fake_driver.h"
#include "opencl/opencl.h"

#define BUFFERS (STORAGE(DENSE) | STORAGE(BUFFER))
#define FLAT_IMAGES (STORAGE(IMAGE2D) | STORAGE(SINGLE_IMAGE2D))
#define EVERY_STORAGE (KILN_BIT(KILN_STORAGE_END) - 2)

static kiln_device describe(const fake_device *fake)
{
    kiln_device device = {0};
    size_t count;
    fake_pose(fake, 1);
    EXPECT_OK(kiln_device_list(&device, 1, &count));
    EXPECT_DRIVER_CLEAN();
    return device;
}

static bool has(const fake_device *fake, uint64_t features)
{
    return (describe(fake).features & features) == features;
}

static void test_defaults(void)
{
#define ROW(fake, class_, storage, precision, storages)                                            \
    {                                                                                              \
        &fake_##fake, KILN_CLASS_##class_, KILN_STORAGE_##storage, KILN_PRECISION_##precision,     \
            storages                                                                               \
    }
    static const struct {
        const fake_device *fake;
        kiln_class device_class;
        kiln_storage storage;
        kiln_precision precision;
        uint32_t storages;
    } rows[] = {
        ROW(adreno330, ADRENO, IMAGE2D, MIXED, BUFFERS | FLAT_IMAGES),
        ROW(adreno750, ADRENO, IMAGE2D, F16, EVERY_STORAGE),
        ROW(mali_t628, MALI, IMAGE2D, F16, EVERY_STORAGE & ~STORAGE(IMAGE3D)),
        ROW(mali_g710, MALI, IMAGE2D, F16, EVERY_STORAGE),
        ROW(powervr_ge8320, POWERVR, IMAGE2D, MIXED, EVERY_STORAGE & ~STORAGE(IMAGE2D_ARRAY)),
        ROW(powervr_bxe, POWERVR, IMAGE2D, F16, EVERY_STORAGE),
        ROW(apple_m1, APPLE, DENSE, MIXED, EVERY_STORAGE),
        ROW(intel_uhd, INTEL, DENSE, F32, EVERY_STORAGE),
        ROW(amd_gfx1100, AMD, DENSE, F32, BUFFERS | STORAGE(IMAGE_BUFFER)),
        ROW(nvidia_h100, NVIDIA, DENSE, F32, EVERY_STORAGE),
        ROW(nvidia_on_pocl, NVIDIA, DENSE, F32, BUFFERS),
        ROW(pocl_cpu, CPU, DENSE, F32, EVERY_STORAGE & ~STORAGE(IMAGE_BUFFER)),
        ROW(unknown_gpu, GENERIC, BUFFER, F32, EVERY_STORAGE),
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const kiln_device d = describe(rows[i].fake);
        const int before = failures;
        EXPECT_EQUAL(d.device_class, rows[i].device_class);
        EXPECT_EQUAL(d.storage, rows[i].storage);
        EXPECT_EQUAL(d.precision, rows[i].precision);
        EXPECT_EQUAL(d.storages, rows[i].storages);
        if (failures != before) fprintf(stderr, "  on %s\n", d.name);
    }
}

static void test_fallbacks(void)
{
    fake_device fake = fake_mali_g710;
    fake.no_images = true;
    kiln_device d = describe(&fake);
    EXPECT_EQUAL(d.storages, BUFFERS);
    EXPECT_EQUAL(d.storage, KILN_STORAGE_DENSE);
    EXPECT_CONTAINS(d.storage_reason, "do not work");

    fake = fake_unknown_gpu;
    fake.discrete = true; /* It has local memory, for the tiled products. */
    EXPECT_EQUAL(describe(&fake).storage, KILN_STORAGE_DENSE);
    fake.local_memory = 16 << 10;
    EXPECT_EQUAL(describe(&fake).storage, KILN_STORAGE_BUFFER);

    /* Another class's code still goes by what this device can do. */
    d = describe(&fake_pocl_cpu);
    EXPECT_EQUAL(kiln_device_storage(&d, KILN_CLASS_MALI), KILN_STORAGE_IMAGE2D);
    EXPECT_EQUAL(kiln_device_storage(&d, KILN_CLASS_AMD), KILN_STORAGE_DENSE);
    EXPECT_EQUAL(kiln_device_precision(&d, d.features, KILN_CLASS_MALI), KILN_PRECISION_MIXED);
}

static void test_features(void)
{
    EXPECT(has(&fake_nvidia_h100,
               FEATURE(PTX) | FEATURE(SM80) | FEATURE(SM90) | FEATURE(LOCAL_MEMORY)));
    EXPECT(!has(&fake_nvidia_h100, FEATURE(FP16)) && !has(&fake_nvidia_h100, FEATURE(SUBGROUPS)));
    EXPECT(!has(&fake_nvidia_on_pocl, FEATURE(PTX)) && !has(&fake_nvidia_on_pocl, FEATURE(SM61)));
    fake_device fake = fake_nvidia_h100;
    fake.compute_capability = 75;
    EXPECT(has(&fake, FEATURE(SM75)) && !has(&fake, FEATURE(SM80)));
    EXPECT(has(&fake_nvidia_h100, FEATURE(WGMMA) | FEATURE(LARGE_LOCAL_MEMORY)));
    fake.compute_capability = 120;
    EXPECT(has(&fake, FEATURE(SM90)) && !has(&fake, FEATURE(WGMMA)) &&
           !has(&fake, FEATURE(LARGE_LOCAL_MEMORY)));
    fake.compute_capability = 21;
    EXPECT(!has(&fake, FEATURE(PTX)));
    fake.compute_capability = 30;
    fake.driver = "384.81";
    EXPECT(has(&fake, FEATURE(PTX)));
    fake.driver = "375.66";
    EXPECT(!has(&fake, FEATURE(PTX)));
    fake = fake_nvidia_h100;
    fake.platform = "Apple";
    EXPECT(!has(&fake, FEATURE(PTX)));

    EXPECT(has(&fake_mali_g76, FEATURE(ARM_DOT8)) &&
           !has(&fake_mali_g76, FEATURE(ARM_DOT8_ACCUMULATE)));
    EXPECT(has(&fake_adreno750,
               FEATURE(DOT8) | FEATURE(NON_UNIFORM_GROUPS) | FEATURE(READ_WRITE_IMAGES)));
    EXPECT(has(&fake_intel_uhd, FEATURE(INTEL_SUBGROUPS) | FEATURE(SUBGROUP_SIZE_16)));
    EXPECT(has(&fake_amd_gfx1100, FEATURE(ROUND_TO_NEAREST)) &&
           !has(&fake_adreno330, FEATURE(ROUND_TO_NEAREST)));
    EXPECT(has(&fake_powervr_ge8320, FEATURE(INT64)) && !has(&fake_adreno330, FEATURE(INT64)));
    EXPECT(!has(&fake_powervr_ge8320, FEATURE(FP16)));

    EXPECT(has(&fake_adreno630, FEATURE(IMAGE_FROM_BUFFER)) &&
           has(&fake_apple_m1, FEATURE(IMAGE_FROM_BUFFER)));
    fake = fake_adreno630;
    fake.image_alignment = 0;
    EXPECT(!has(&fake, FEATURE(IMAGE_FROM_BUFFER)));
    fake = fake_powervr_bxe;
    fake.image_alignment = 64;
    EXPECT(!has(&fake, FEATURE(IMAGE_FROM_BUFFER)));
    EXPECT(!(describe(&fake).quirks & QUIRK(UNLISTED_FP16)));
    fake.extensions = "cl_khr_fp16_extras xcl_khr_fp16";
    EXPECT(!has(&fake, FEATURE(FP16)));

    const kiln_device d = describe(&fake);
    EXPECT(d.quirks & QUIRK(UNLISTED_FP16));
    kiln_sets sets;
    EXPECT_OK(kiln_device_describe_sets(d.id, &sets));
    EXPECT((uint32_t)sets.features == d.features && (uint32_t)sets.quirks == d.quirks);
    EXPECT_EQUAL(kiln_device_describe_sets(d.id, NULL), KILN_ERR_ARGUMENT);
    EXPECT(kiln_device_has_extension(&d, "xcl_khr_fp16") &&
           !kiln_device_has_extension(&d, "cl_khr_fp16"));
}

static void test_limits(void)
{
    kiln_device d = describe(&fake_amd_gfx1100);
    EXPECT_EQUAL(d.max_items[0], 256); /* Its driver says 1024. */
    EXPECT_EQUAL(d.image_channels[KILN_F16], KILN_BIT(1) | KILN_BIT(2) | KILN_BIT(4));
    EXPECT_EQUAL(d.image_channels[KILN_I64], 0);
    EXPECT_EQUAL(d.vector_widths[KILN_U8], 16);
    EXPECT_EQUAL(d.vector_widths[KILN_F16], 4);
    EXPECT_EQUAL(d.vector_widths[KILN_BOOL], 1);

    d = describe(&fake_nvidia_h100);
    EXPECT_EQUAL(d.max_items[2], 64);
    EXPECT_EQUAL(d.figures[KILN_FIGURE_COMPUTE_UNITS], 132);
    EXPECT_EQUAL(d.figures[KILN_FIGURE_LOCAL_MEMORY], 48 << 10);
    EXPECT_EQUAL(d.figures[KILN_FIGURE_GENERATION], 90);
    EXPECT_EQUAL(d.opencl_c_version, 300); /* It names 1.2. */
    EXPECT(d.traits & TRAIT(WAVE_32));

    d = describe(&fake_intel_uhd);
    EXPECT_EQUAL(d.subgroup_sizes, 8 + 16 + 32);
    EXPECT(!(d.traits & TRAIT(WAVE_32)));
    EXPECT_EQUAL(describe(&fake_adreno_on_clvk).image_channels[KILN_F32], KILN_BIT(4));

    EXPECT_EQUAL(describe(&fake_pocl_cpu).image_channels[KILN_F16], KILN_BIT(2) | KILN_BIT(4));

    char name[1000];
    memset(name, 'x', sizeof name - 1);
    name[sizeof name - 1] = 0;
    d = describe(&(fake_device){.name = name});
    EXPECT_EQUAL(strlen(d.name), sizeof d.name - 1);
}

static void test_adreno(void)
{
    kiln_device d = describe(&fake_adreno630);
    EXPECT_EQUAL(kiln_device_waves(&d, 128, false), 12);
    EXPECT_EQUAL(kiln_device_waves(&d, 128, true), 16);
    EXPECT_EQUAL(kiln_device_waves(&d, 512, true), 6);
    EXPECT_EQUAL(kiln_device_waves(&d, 0, false), 16);
    EXPECT(d.traits & TRAIT(ADRENO_6XX_UP));
    kiln_device_classify(&(kiln_device_strings){.name = "Adreno 630", .android_api = 26}, &d);
    EXPECT(d.quirks & QUIRK(COMPILER_BUGS) && !(d.traits & TRAIT(ADRENO_6XX_UP)));
}

static void test_options(void)
{
    static const fake_device adreno_on_mesa = {.platform = "rusticl", .name = "FD630"};
    static const struct {
        const fake_device *fake;
        uint64_t needs;
        bool fast_math;
        const char *options;
    } rows[] = {
        {&fake_adreno330, FEATURE(FP16), false, "-qcom-accelerate-16-bit "},
        {&fake_adreno630, 0, false, ""},
        {&fake_adreno630, FEATURE(FP16) | FEATURE(SUBGROUPS), false,
         "-cl-std=CL2.0 -qcom-accelerate-16-bit=true "},
        {&fake_adreno750, FEATURE(DOT8), false, "-cl-std=CL3.0 "},
        {&fake_adreno_on_clvk, FEATURE(FP16), false, ""},
        {&fake_adreno_on_clvk, FEATURE(FP16), true, "-cl-native-math "},
        {&adreno_on_mesa, FEATURE(FP16), false, "-Dalways_inline= "},
        {&fake_mali_g710, FEATURE(FP16), false, ""},
        {&fake_mali_g710, 0, true, "-cl-fast-relaxed-math "},
        {&fake_mali_t628, FEATURE(NON_UNIFORM_GROUPS), false,
         "-cl-arm-non-uniform-work-group-size "},
        {&fake_powervr_ge8320, 0, false, ""},
        {&fake_powervr_bxe, FEATURE(FP16), true,
         "-cl-uniform-work-group-size -cl-fast-relaxed-math "},
        {&fake_powervr_bxe, FEATURE(NON_UNIFORM_GROUPS), false, "-cl-std=CL3.0 "},
        {&fake_intel_uhd, FEATURE(INTEL_SUBGROUPS), false, "-cl-std=CL2.0 "},
        {&fake_nvidia_h100, FEATURE(PTX), false, ""},
        {&fake_nvidia_h100, 0, true, "-cl-mad-enable "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const kiln_link link = {.device = describe(rows[i].fake), .fast_math = rows[i].fast_math};
        char options[KILN_OPTIONS_SIZE], expected[KILN_OPTIONS_SIZE];
        kiln_opencl_driver.options(&link, rows[i].needs, options);
        snprintf(expected, sizeof expected, "%s-w ", rows[i].options);
        EXPECT_TEXT(options, expected);
    }
}

int main(void)
{
    test_defaults();
    test_fallbacks();
    test_features();
    test_limits();
    test_adreno();
    test_options();
    return failures != 0;
}
