/* A program written against version 6: weights in GGUF, and their checksum in pieces. */
#include "frozen6.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) expect((call) == KILN_OK, #call, __LINE__)

static void expect(bool holds, const char *what, int line)
{
    if (holds) return;
    fprintf(stderr, "line %d: %s\n%s\n", line, what, kiln_error_message());
    exit(1);
}

int main(int argc, char **argv)
{
    static char bytes[1 << 15];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    EXPECT(file != NULL);
    frozen6_lookup_args args = frozen6_lookup_defaults();
    args.weights = (kiln_weights){bytes, fread(bytes, 1, sizeof bytes, file)};
    EXPECT(fclose(file) == 0);

    kiln_context *ctx = NULL;
    OK(kiln_context_create(&(kiln_context_desc){0}, &ctx));
    OK(frozen6_lookup_validate(&args));
    OK(kiln_tensor_alloc(ctx, &args.token));
    OK(kiln_tensor_alloc(ctx, &args.scaled));
    OK(kiln_tensor_write(ctx, &args.token, &(int32_t){200}, sizeof(int32_t)));

    kiln_op *op = NULL;
    bytes[9000] ^= 1;
    EXPECT(frozen6_lookup_prepare(ctx, &args, &op) == KILN_ERR_ARGUMENT);
    EXPECT(strstr(kiln_error_message(), "checksum") != NULL);
    bytes[9000] ^= 1;
    OK(frozen6_lookup_prepare(ctx, &args, &op));
    OK(kiln_op_run(op, NULL));
    float row[32];
    OK(kiln_tensor_read(ctx, &args.scaled, row, sizeof row));
    EXPECT(row[0] > -0.1806f && row[0] < -0.1805f && row[31] > -0.1489f && row[31] < -0.1488f);

    kiln_op_destroy(op);
    kiln_tensor_free(&args.token);
    kiln_tensor_free(&args.scaled);
    kiln_context_destroy(ctx);
    return 0;
}
