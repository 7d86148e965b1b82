/* Uses one standard op. Validation needs no device, so the first line prints anywhere. */
#include "kiln_std.h"

#include <stdio.h>

int main(void)
{
    float values[] = {-1, 2, -3, 4, -5, 6};
    kiln_std_relu_args args = kiln_std_relu_defaults();
    args.src = (kiln_tensor){.rank = 2, .shape = {2, 3}};
    kiln_status status = kiln_std_relu_validate(&args);
    printf("%d x %d\n", (int)args.dst.shape[0], (int)args.dst.shape[1]);

    kiln_context *ctx = NULL;
    if (!status) status = kiln_context_create(NULL, &ctx);
    if (!status) status = kiln_tensor_alloc(ctx, &args.src);
    if (!status) status = kiln_tensor_alloc(ctx, &args.dst);
    if (!status) status = kiln_tensor_write(ctx, &args.src, values, sizeof values);
    if (!status) status = kiln_std_relu(ctx, &args);
    if (!status) status = kiln_tensor_read(ctx, &args.dst, values, sizeof values);

    if (!status) printf("%g %g\n", values[4], values[5]);
    if (status) puts(status == KILN_ERR_NO_DEVICE ? "no device" : kiln_error_message());
    kiln_tensor_free(&args.src);
    kiln_tensor_free(&args.dst);
    kiln_context_destroy(ctx);
    return status != KILN_OK && status != KILN_ERR_NO_DEVICE;
}
