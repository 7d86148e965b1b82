/* Runs a standard op beside its peer, then a fused pipeline of this project's own on each back end.
 */
#include "demo.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void check(kiln_status status)
{
    if (status == KILN_OK) return;
    fprintf(stderr, "%s\n", kiln_error_message());
    exit(EXIT_FAILURE);
}

void expect_near(double value, double expected, const char *what)
{
    if (fabs(value - expected) <= 1e-3) return;
    fprintf(stderr, "%s gave %g, not %g\n", what, value, expected);
    exit(EXIT_FAILURE);
}

void upload(kiln_context *ctx, kiln_tensor *tensor, const void *data, size_t size)
{
    check(kiln_tensor_alloc(ctx, tensor));
    check(kiln_tensor_write(ctx, tensor, data, size));
}

int main(int argc, char **argv)
{
    kiln_context *ctx;
    check(kiln_context_create(NULL, &ctx));
    printf("Device: %s\n", kiln_context_get_info(ctx)->device->name);
    show_matmul(ctx);
    kiln_context_destroy(ctx);
    show_edges(argc > 1 ? argv[1] : "edges.png");
    return EXIT_SUCCESS;
}
