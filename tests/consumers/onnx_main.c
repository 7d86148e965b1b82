#include "demo.h"

#include <stdio.h>

int main(void)
{
    static char weights[4096];
    FILE *file = fopen(WEIGHTS, "rb");
    if (!file) return 1;
    demo_my_net_args args = demo_my_net_defaults();
    args.weights = (kiln_weights){weights, fread(weights, 1, sizeof weights, file)};
    fclose(file);

    float values[] = {10, 20, 30};
    args.x = args.y = (kiln_tensor){.rank = 2, .shape = {1, 3}};
    kiln_context *ctx;
    const bool failed =
        kiln_context_create(NULL, &ctx) || kiln_tensor_alloc(ctx, &args.x) ||
        kiln_tensor_alloc(ctx, &args.y) || kiln_tensor_write(ctx, &args.x, values, sizeof values) ||
        demo_my_net(ctx, &args) || kiln_tensor_read(ctx, &args.y, values, sizeof values);
    printf("%g %g %g%s\n", values[0], values[1], values[2], failed ? kiln_error_message() : "");
    return failed;
}
