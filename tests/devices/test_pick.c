/* Which device is picked, and what a failing driver comes to. */
#include "device/knowledge.h"
#include "device/select.h"
#include "expect.h"
#include "fake_driver.h"
#include "opencl/opencl.h"

/* "NAME on PLATFORM", or the error. */
static const char *pick(const char *wanted)
{
    static char text[512];
    cl_device_id id;
    kiln_device device;
    if (kiln_device_pick(&kiln_opencl_driver, wanted, &id) != KILN_OK ||
        kiln_device_describe(id, &device) != KILN_OK)
        return kiln_error_message();
    snprintf(text, sizeof text, "%s on %s", device.name, device.platform);
    return text;
}

static void test_order_of_platforms_does_not_matter(void)
{
    fake_device layered = fake_nvidia_h100; /* The same card, through a second platform. */
    layered.platform = "clvk";
    const fake_device all[] = {fake_pocl_cpu, layered, fake_intel_uhd, fake_nvidia_h100};
    for (size_t turn = 0; turn < COUNT_OF(all); turn++) {
        fake_device turned[COUNT_OF(all)];
        for (size_t i = 0; i < COUNT_OF(all); i++) turned[i] = all[(i + turn) % COUNT_OF(all)];
        fake_pose(turned, COUNT_OF(all));

        size_t count;
        kiln_device first[2];
        EXPECT_OK(kiln_device_list(first, 2, &count));
        EXPECT_EQUAL(count, 4);
        EXPECT_TEXT(first[1].platform, "NVIDIA CUDA");
        EXPECT_TEXT(pick(NULL), "NVIDIA H100 80GB HBM3 on NVIDIA CUDA");
        EXPECT_CONTAINS(pick("h100"), "on NVIDIA CUDA");
        EXPECT_CONTAINS(pick("0"), "UHD");
        EXPECT_CONTAINS(pick("3"), "on clvk");
        EXPECT_CONTAINS(pick("CLVK"), "on clvk");
        EXPECT_CONTAINS(pick("620"), "UHD");
        EXPECT_CONTAINS(pick("cpu"), "pthread");
        EXPECT_CONTAINS(pick("pocl"), "pthread");
        EXPECT_CONTAINS(pick("4"), "no device matches '4'; the devices are 0: Intel(R) UHD");
        EXPECT_CONTAINS(pick("mali"), "3: NVIDIA H100 80GB HBM3 (clvk)");
        EXPECT_DRIVER_CLEAN();
    }
}

static void test_best(void)
{
    const fake_device simulator = {
        .platform = "Oclgrind", .name = "Oclgrind Simulator", .type = CL_DEVICE_TYPE_ALL};
    fake_pose((fake_device[]){simulator, fake_pocl_cpu}, 2);
    EXPECT_CONTAINS(pick(""), "pthread");
    fake_pose((fake_device[]){fake_pocl_cpu, fake_unknown_gpu}, 2);
    EXPECT_CONTAINS(pick(""), "Vivante");
    fake_device small_card = fake_amd_gfx1100;
    small_card.compute_units = 8;
    fake_pose((fake_device[]){fake_intel_uhd, small_card}, 2);
    EXPECT_CONTAINS(pick(""), "gfx1100");
}

static void test_no_device(void)
{
    cl_device_id id;
    size_t count = 1;
    fake_pose(NULL, 0);
    EXPECT_EQUAL(kiln_device_pick(&kiln_opencl_driver, NULL, &id), KILN_ERR_NO_DEVICE);
    EXPECT_CONTAINS(kiln_error_message(), "install");
    EXPECT_EQUAL(kiln_device_list(NULL, 0, &count), KILN_ERR_NO_DEVICE);
    EXPECT_EQUAL(count, 0);
    EXPECT_EQUAL(kiln_device_list(NULL, 1, &count), KILN_ERR_ARGUMENT);
    EXPECT_EQUAL(kiln_device_describe(NULL, &(kiln_device){0}), KILN_ERR_ARGUMENT);
}

static void test_broken_driver_hides_no_other(void)
{
    static const char *const functions[] = {"clGetDeviceIDs", "clGetDeviceInfo",
                                            "clGetPlatformInfo"};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        fake_pose((fake_device[]){fake_nvidia_h100, fake_pocl_cpu}, 2);
        fake_fail(functions[i], 0, CL_INVALID_OPERATION);
        EXPECT_CONTAINS(pick(NULL), "pthread");
        fake_pose(&fake_nvidia_h100, 1);
        fake_fail(functions[i], 0, CL_INVALID_OPERATION);
        EXPECT_CONTAINS(pick(NULL), functions[i]);
    }
}

static void test_every_call_may_fail(cl_int error)
{
    size_t skip = 0, refused = 0;
    do {
        kiln_device devices[2];
        size_t count;
        fake_pose((fake_device[]){fake_intel_uhd, fake_nvidia_h100}, 2);
        fake_fail(NULL, skip++, error);
        const kiln_status status = kiln_device_list(devices, 2, &count);
        EXPECT_EQUAL(count != 0, status == KILN_OK);
        for (size_t i = 0; i < count; i++)
            EXPECT(devices[i].workgroup_items > 0 && devices[i].name[0]);
        refused += status != KILN_OK;
        EXPECT_DRIVER_CLEAN();
    } while (fake_failed());
    EXPECT(refused > 10);
}

int main(void)
{
    test_order_of_platforms_does_not_matter();
    test_best();
    test_no_device();
    test_broken_driver_hides_no_other();
    test_every_call_may_fail(CL_OUT_OF_HOST_MEMORY);
    test_every_call_may_fail(CL_INVALID_VALUE);
    return failures != 0;
}
