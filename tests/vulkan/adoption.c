/* Kiln on a caller's device, with its memory and in its command buffers. */
#include "host.h" /* Before the spy, which hides Vulkan's prototypes. */

#include "helpers.h"
#include "v.h"

#define STORAGE VK_BUFFER_USAGE_STORAGE_BUFFER_BIT

static const VkPhysicalDeviceFeatures2 images = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .features.shaderStorageImageWriteWithoutFormat = VK_TRUE};
static size_t locks, unlocks;

static void lock_queue(void *user, bool locked)
{
    CHECK(user == &locks && locks - unlocks == !locked);
    ++*(locked ? &locks : &unlocks);
}

static kiln_context *adopt(const void *features)
{
    kiln_vulkan_device device = host_start(features), back;
    device.lock_queue = lock_queue;
    device.user = &locks;
    kiln_context *context;
    OK(kiln_vulkan_adopt(&device, NULL, &context));
    OK(kiln_vulkan_get_device(context, &back));
    CHECK(back.device == device.device && back.queue == device.queue && !back.created_with);
    CHECK(!CALLS(CreateInstance) && !CALLS(CreateDevice));
    return context;
}

static void let_go(kiln_context *context)
{
    CHECK(locks == CALLS(QueueSubmit) && unlocks == locks);
    locks = unlocks = 0;
    close_context(context);
    host_stop();
}

static cl_mem wrap(kiln_context *context, kiln_vulkan_memory memory)
{
    cl_mem mem;
    OK(kiln_vulkan_wrap(context, &memory, &mem));
    return mem;
}

static uint32_t features_with(const void *enabled)
{
    kiln_context *context = adopt(enabled);
    const kiln_device *device = kiln_context_get_info(context)->device;
    const uint32_t features =
        device->features &
        (KILN_BIT(KILN_FEATURE_FP16) | KILN_BIT(KILN_FEATURE_DOT8) | KILN_BIT(KILN_FEATURE_IMAGES));
    CHECK(kiln_device_has_extension(device, "VK_KHR_maintenance1"));
    /* The layers object to a shader that stores bytes without the feature. */
    v_number_args args = {{.length = 3, .type = KILN_U8}};
    OK(kiln_buffer_alloc(context, &args.dst));
    OK(v_number(context, &args));
    kiln_buffer_free(&args.dst);
    let_go(context);
    return features;
}

static void only_enabled_features_are_used(void)
{
    CHECK(!features_with(NULL) && features_with(&images) == KILN_BIT(KILN_FEATURE_IMAGES));
    const VkPhysicalDeviceVulkan13Features dot = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .shaderIntegerDotProduct = VK_TRUE};
    CHECK(features_with(&dot) == KILN_BIT(KILN_FEATURE_DOT8));
    if (strcmp(getenv("KILN_TEST_DRIVER"), "lavapipe")) return; /* Only that has halves. */
    const VkPhysicalDeviceVulkan12Features halves = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .storageBuffer8BitAccess = VK_TRUE,
        .shaderFloat16 = VK_TRUE};
    CHECK(features_with(&halves) == KILN_BIT(KILN_FEATURE_FP16));
}

static void parts_of_a_buffer_are_wrapped(kiln_context *context)
{
    float *data;
    kiln_vulkan_memory part =
        host_create((kiln_vulkan_memory){.usage = STORAGE, .size = 512}, (void **)&data);
    for (int i = 0; i < 128; i++) data[i] = (float)i;
    v_saxpy_args args = {.a = 2, .x = {wrap(context, part), 64, 0, 0}, .y.length = 64};
    part.offset = part.size = 256;
    args.y.mem = wrap(context, part);
    OK(v_saxpy(context, &args));
    OK(kiln_context_finish(context));
    for (int i = 0; i < 64; i++) CHECK(data[i] == (float)i && data[64 + i] == (float)(64 + 3 * i));

    args.x.offset = 1;
    REFUSED(v_saxpy(context, &args), KILN_ERR_ARGUMENT, "y overlaps x");
    REFUSED(kiln_buffer_read(context, &args.y, data, 256), KILN_ERR_ARGUMENT, "TRANSFER_SRC");
    kiln_buffer_free(&args.x);
    part.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    part.offset = args.x.offset = 0;
    args.x.mem = wrap(context, part);
    REFUSED(v_saxpy(context, &args), KILN_ERR_ARGUMENT, "needs the usage STORAGE_BUFFER");
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);

    cl_mem mem;
    part.offset = 4;
    REFUSED(kiln_vulkan_wrap(context, &part, &mem), KILN_ERR_ARGUMENT, "must be a multiple");
    part.storage = KILN_STORAGE_IMAGE2D;
    REFUSED(kiln_vulkan_wrap(context, &part, &mem), KILN_ERR_ARGUMENT, "needs `image`");
    REFUSED(kiln_vulkan_wrap(context, NULL, &mem), KILN_ERR_ARGUMENT, "NULL");
    CHECK(!mem);
}

static void images_are_wrapped(kiln_context *context)
{
    kiln_vulkan_memory src = {.storage = KILN_STORAGE_IMAGE2D,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                              .format = VK_FORMAT_B8G8R8A8_UNORM,
                              .extent = {3, 2, 1},
                              .layout = VK_IMAGE_LAYOUT_GENERAL},
                       dst = src;
    dst.usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    dst.format = VK_FORMAT_R8G8B8A8_UNORM;
    src = host_create(src, NULL);
    dst = host_create(dst, NULL);
    uint8_t *pixels;
    const VkFlags copied = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer =
        host_create((kiln_vulkan_memory){.usage = copied, .size = 24}, (void **)&pixels).buffer;
    for (uint8_t i = 0; i < 24; i++) pixels[i] = i;

    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = src.extent};
    VkCommandBuffer commands = host_begin();
    host_barrier(commands, &src, VK_IMAGE_LAYOUT_UNDEFINED);
    host_barrier(commands, &dst, VK_IMAGE_LAYOUT_UNDEFINED);
    vkCmdCopyBufferToImage(commands, buffer, src.image, src.layout, 1, &all);
    src.layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    host_barrier(commands, &src, VK_IMAGE_LAYOUT_GENERAL);
    host_submit(commands);

    v_invert_args args = {{wrap(context, src), 3, 2, 0, 0}, {wrap(context, dst), 3, 2, 0, 0}};
    OK(v_invert(context, &args));
    commands = host_begin();
    vkCmdCopyImageToBuffer(commands, dst.image, dst.layout, buffer, 1, &all);
    host_submit(commands);
    OK(kiln_context_finish(context));
    for (int i = 0; i < 24; i++) CHECK(pixels[i] == 255 - (i % 2 ? i : i ^ 2));

    /* The same images as tensors. */
    kiln_tensor from = TENSOR(2, 3, 4);
    from.type = KILN_UNORM8;
    from.storage = KILN_STORAGE_IMAGE2D;
    kiln_tensor to = from, zeros = from;
    uint8_t found[24] = {0};
    OK(kiln_tensor_alloc(context, &zeros));
    OK(kiln_tensor_write(context, &zeros, found, sizeof found));
    from.mem = args.src.mem;
    to.mem = args.dst.mem;
    OK(v_add_const(context, &(v_add_const_args){from, zeros, to}));
    OK(kiln_tensor_read(context, &to, found, sizeof found));
    for (int i = 0; i < 24; i++) CHECK(found[i] == (i % 2 ? i : i ^ 2));
    kiln_tensor_free(&zeros);

    REFUSED(v_invert(context, &(v_invert_args){args.dst, args.src}), KILN_ERR_ARGUMENT,
            "needs the usage");
    kiln_buffer_free(&(kiln_buffer){.mem = args.src.mem});
    kiln_buffer_free(&(kiln_buffer){.mem = args.dst.mem});
    kiln_vulkan_memory unset = src;
    unset.storage = KILN_STORAGE_DEFAULT;
    REFUSED(kiln_vulkan_wrap(context, &unset, &args.src.mem), KILN_ERR_ARGUMENT, "it is an image");
    src.format = VK_FORMAT_D16_UNORM;
    REFUSED(kiln_vulkan_wrap(context, &src, &args.src.mem), KILN_ERR_UNSUPPORTED, "format 124");
}

static void recordings_outlast_their_ops(kiln_context *context)
{
    v_wide_saxpy_args args = {0, make_ramp(context, 50, 0, 1), make_ramp(context, 50, 9, 0)};
    kiln_buffer result = make_ramp(context, 50, 0, 0);
    kiln_op *op = prepare(context, &v_wide_saxpy_table, &args);
    kiln_vulkan_memory y;
    OK(kiln_vulkan_get_memory(args.y.mem, &y));
    CHECK(y.size == 208 && y.usage & STORAGE && !y.image);

    VkCommandBuffer commands = host_begin();
    vkCmdFillBuffer(commands, y.buffer, y.offset, y.size, 0);
    kiln_vulkan_recording *recordings[11];
    const size_t submitted = CALLS(QueueSubmit);
    for (int i = 0; i < 11; i++) {
        args.a = (float)(i + 1);
        OK(v_wide_saxpy_update(op, &args));
        if (i == 10) {
            kiln_op_destroy(op);
            op = prepare(context, &v_diamond_table, &(v_diamond_args){args.y, result});
        }
        host_barrier(commands, NULL, 0);
        OK(kiln_vulkan_record(op, commands, &recordings[i]));
    }
    CHECK(CALLS(QueueSubmit) == submitted && spy.inner_barriers == 1);
    kiln_op_destroy(op);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    host_submit(commands);
    CHECK(is_ramp(context, &result, 0, 3 * 55));
    for (int i = 0; i < 11; i++) kiln_vulkan_release(recordings[i]);
    kiln_buffer_free(&result);

    OK(kiln_op_create(context, &v_saxpy_table, NULL, &op));
    REFUSED(kiln_vulkan_record(op, host_begin(), recordings), KILN_ERR_STATE, "not prepared");
    CHECK(!recordings[0]);
    kiln_op_destroy(op);
}

static kiln_tensor one_pixel(void)
{
    return (kiln_tensor){.rank = 3, .shape = {1, 1, 4}, .storage = KILN_STORAGE_IMAGE2D};
}

static void a_tensor_gives_a_texture_its_memory(kiln_context *context)
{
    kiln_tensor src = one_pixel(), dst = src;
    float pixel[] = {0, 0.25F, 0.5F, 1};
    OK(kiln_tensor_alloc(context, &src));
    OK(kiln_tensor_alloc(context, &dst));
    OK(kiln_tensor_write(context, &src, pixel, sizeof pixel));
    OK(v_invert(context, &(v_invert_args){{src.mem, 1, 1, 0, 0}, {dst.mem, 1, 1, 0, 0}}));
    OK(kiln_tensor_read(context, &dst, pixel, sizeof pixel));
    CHECK(pixel[0] == 1 && pixel[1] == 0.75F && pixel[3] == 0);
    kiln_tensor_free(&src);
    kiln_tensor_free(&dst);
}

static void features_that_were_not_enabled_are_named(void)
{
    const char *advice = "`created_with` enables, such as shaderStorageImageWriteWithoutFormat";
    kiln_context *context = adopt(NULL);
    kiln_tensor tensor = one_pixel();
    REFUSED(kiln_tensor_alloc(context, &tensor), KILN_ERR_UNSUPPORTED, advice);
    kiln_vulkan_memory image = {.storage = KILN_STORAGE_IMAGE2D,
                                .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT,
                                .format = VK_FORMAT_R8G8B8A8_UNORM,
                                .extent = {3, 2, 1}},
                       other = image;
    image = host_create(image, NULL);
    other = host_create(other, NULL);
    v_invert_args args = {{wrap(context, image), 3, 2, 0, 0}, {wrap(context, other), 3, 2, 0, 0}};
    REFUSED(v_invert(context, &args), KILN_ERR_UNSUPPORTED, advice);
    kiln_buffer_free(&(kiln_buffer){.mem = args.src.mem});
    kiln_buffer_free(&(kiln_buffer){.mem = args.dst.mem});
    let_go(context);
}

static void a_wrong_device_is_refused(void)
{
    kiln_vulkan_device device = host_start(NULL);
    kiln_context *context;
    device.queue_family = 7;
    REFUSED(kiln_vulkan_adopt(&device, NULL, &context), KILN_ERR_NO_DEVICE, "queue family 7");
    device.queue = NULL;
    REFUSED(kiln_vulkan_adopt(&device, NULL, &context), KILN_ERR_ARGUMENT, "NULL");
    let_go(context);
}

int main(void)
{
    only_enabled_features_are_used();
    features_that_were_not_enabled_are_named();
    a_wrong_device_is_refused();
    kiln_context *context = adopt(&images);
    parts_of_a_buffer_are_wrapped(context);
    images_are_wrapped(context);
    a_tensor_gives_a_texture_its_memory(context);
    recordings_outlast_their_ops(context);
    let_go(context);
    return 0;
}
