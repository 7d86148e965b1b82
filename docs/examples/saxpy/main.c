#include "demo.h"

#include <stdio.h>

int main(void)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    demo_saxpy_args args = demo_saxpy_defaults();
    args.x = args.y = (kiln_buffer){.length = 3};

    kiln_context *ctx;
    kiln_status status = kiln_context_create(NULL, &ctx);
    if (!status) status = kiln_buffer_alloc(ctx, &args.x);
    if (!status) status = kiln_buffer_alloc(ctx, &args.y);
    if (!status) status = kiln_buffer_write(ctx, &args.x, x, sizeof x);
    if (!status) status = kiln_buffer_write(ctx, &args.y, y, sizeof y);
    if (!status) status = demo_saxpy(ctx, &args);
    if (!status) status = kiln_buffer_read(ctx, &args.y, y, sizeof y);

    if (status)
        fprintf(stderr, "%s\n", kiln_error_message());
    else
        printf("%g %g %g\n", y[0], y[1], y[2]);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    kiln_context_destroy(ctx);
    return status != KILN_OK;
}
