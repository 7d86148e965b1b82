/* Finding, describing and opening devices. With an argument, opening must fail and say that. */
#include "helpers.h"

static const kiln_context_desc vulkan = {.backend = KILN_BACKEND_VULKAN};

static void refused(kiln_status status, const char *text)
{
    kiln_context *context;
    REFUSED(kiln_context_create(&vulkan, &context), status, text);
    CHECK(!context);
    close_context(NULL);
}

/* These come first, since an instance that has been made stays. */
static void an_instance_is_tried_again(void)
{
    spy.missing = "vkCreateInstance";
    refused(KILN_ERR_NO_DEVICE, "vkCreateInstance is missing");
    spy.failing_call = 1;
    spy.failure = VK_ERROR_INCOMPATIBLE_DRIVER;
    refused(KILN_ERR_NO_DEVICE, "vkCreateInstance failed: VK_ERROR_INCOMPATIBLE_DRIVER (-9)");
    spy.failing_call = 1;
    spy.failure = VK_ERROR_OUT_OF_HOST_MEMORY;
    refused(KILN_ERR_MEMORY, "VK_ERROR_OUT_OF_HOST_MEMORY");

    /* An older loader does not know portability enumeration. */
    spy.failing_call = 1;
    spy.failure = VK_ERROR_EXTENSION_NOT_PRESENT;
    kiln_context *context = open_context(vulkan);
    CHECK(spy.portability_asked && CALLS(CreateInstance) == 1);
    close_context(context);
}

static void unfit_devices_are_refused(void)
{
    spy.no_devices = true;
    refused(KILN_ERR_NO_DEVICE, "Vulkan lists no device");
    spy.api_version = VK_API_VERSION_1_0;
    refused(KILN_ERR_NO_DEVICE, "lacks Vulkan 1.1");
    spy.missing = "vkCmdWriteTimestamp";
    refused(KILN_ERR_NO_DEVICE, "vkCmdWriteTimestamp is missing");
    spy.failing_call = 1;
    spy.failure = VK_ERROR_INITIALIZATION_FAILED;
    refused(KILN_ERR_NO_DEVICE, "Vulkan lists no device");
}

static void the_device_is_described(void)
{
    const bool lavapipe = !strcmp(getenv("KILN_TEST_DRIVER"), "lavapipe");
    kiln_device listed;
    size_t count;
    OK(kiln_backend_devices(KILN_BACKEND_VULKAN, &listed, 1, &count));
    CHECK(count == 1 && !CALLS(CreateDevice) && !CALLS(CreateInstance));
    kiln_context *context = open_context((kiln_context_desc){.device = listed.id});
    const kiln_device *d = kiln_context_get_info(context)->device;
    CHECK(d->id == listed.id && d->features == listed.features && !spy.robust);
    CHECK(strstr(d->name, lavapipe ? "llvmpipe" : "SwiftShader") && d->api_version >= 110);
    CHECK(d->backend == KILN_BACKEND_VULKAN && d->type == KILN_DEVICE_CPU &&
          d->device_class == KILN_CLASS_GENERIC);

    CHECK(!(d->features & KILN_BIT(KILN_FEATURE_FP16)) == !lavapipe);
    CHECK(kiln_device_has_extension(d, "VK_KHR_shader_float16_int8") == lavapipe);
    CHECK(!(d->traits & KILN_BIT(KILN_TRAIT_POINTERS)) ==
          !kiln_device_has_extension(d, "VK_KHR_buffer_device_address"));
    CHECK(!kiln_device_has_extension(d, "VK_KHR_shader") && !spy.subset_enabled);
    CHECK(d->features & KILN_BIT(KILN_FEATURE_INT64) &&
          !(d->features & KILN_BIT(KILN_FEATURE_FP64)));
    CHECK(d->features & KILN_BIT(KILN_FEATURE_SUBGROUPS) && d->subgroup_sizes >= 4 &&
          d->figures[KILN_FIGURE_WAVE_SIZE] == d->subgroup_sizes);

    /* Both pass what Vulkan promises, which is also what an unknown device is assumed to have. */
    CHECK(d->figures[KILN_FIGURE_MAX_WORKGROUP] > 128 && d->max_items[0] > 128 &&
          d->figures[KILN_FIGURE_LOCAL_MEMORY] > 16384 && d->max_buffers > 4);
    CHECK(d->max_image2d[1] > 4096 && d->max_image3d[2] > 256 && d->max_image_layers > 256);
    CHECK(d->max_allocation >= 1 << 30 && d->global_memory >= d->max_allocation);
    CHECK(d->image_channels[KILN_F16] == (KILN_BIT(1) | KILN_BIT(2) | KILN_BIT(4)) &&
          !d->image_channels[KILN_I64]);
    close_context(context);
}

static void a_portable_device_gets_its_subset(void)
{
    spy.portable = true;
    kiln_context *context = open_context(vulkan);
    CHECK(spy.subset_enabled);
    close_context(context);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        refused(KILN_ERR_NO_DEVICE, argv[1]);
        return 0;
    }
    an_instance_is_tried_again();
    unfit_devices_are_refused();
    the_device_is_described();
    a_portable_device_gets_its_subset();
    return 0;
}
