/* Checks that the loader finds a device whose name holds argv[1], or else no device at all. */
#include "../expect.h"

int main(int argc, char **argv)
{
    kiln_context *context;
    const kiln_status status = kiln_context_create(NULL, &context);
    if (argc < 2) {
        EXPECT_EQUAL(status, KILN_ERR_NO_DEVICE);
        EXPECT_CONTAINS(kiln_error_message(), "install");
        return failures != 0;
    }
    EXPECT_OK(status);
    if (status != KILN_OK) return 1;
    EXPECT_CONTAINS(kiln_context_get_info(context)->device->name, argv[1]);

    const int32_t written[4] = {3, 1, 4, 1};
    int32_t read[4] = {0};
    kiln_tensor image = {
        .rank = 1, .shape = {4}, .type = KILN_I32, .storage = KILN_STORAGE_IMAGE2D};
    EXPECT_OK(kiln_tensor_alloc(context, &image));
    EXPECT_OK(kiln_tensor_write(context, &image, written, sizeof written));
    EXPECT_OK(kiln_tensor_read(context, &image, read, sizeof read));
    EXPECT(memcmp(read, written, sizeof read) == 0);

    /* This program has no clReleaseEvent of its own. */
    cl_event fence = NULL;
    bool done = false;
    EXPECT_OK(kiln_context_fence(context, &fence));
    EXPECT_OK(kiln_event_wait(fence));
    EXPECT_OK(kiln_event_poll(fence, &done));
    EXPECT(done);
    kiln_event_release(fence);
    kiln_mapping mapping;
    EXPECT_OK(kiln_tensor_map(context, &image, KILN_MAP_READ, &mapping));
    EXPECT(mapping.data && memcmp(mapping.data, written, sizeof written) == 0);
    EXPECT_OK(kiln_unmap(&mapping));
    kiln_tensor_free(&image);
    kiln_context_destroy(context);
    return failures != 0;
}
