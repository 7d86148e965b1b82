/* A frozen import still gives NumPy's logits, and what it refuses leaves its cache as it was. */
#include "old.h"
#include "weights.h"

#include <math.h>

static const int32_t text[] = {5, 200, 31, 7};
/* The first, second and last logit after each token, by numpy_model.py. */
static const float expected[][3] = {{0.14309f, -0.07784f, -1.16455f},
                                    {0.83500f, 1.33521f, 0.64811f},
                                    {0.13923f, 0.01588f, -1.06769f},
                                    {-1.22704f, 0.15813f, 0.36883f}};

static void feed(kiln_context *context, kiln_op *op, old_tiny_args *args, int position, int count)
{
    float logits[256];
    args->position = position;
    args->tokens.shape[0] = count;
    OK(old_tiny_update(op, args));
    OK(kiln_tensor_write(context, &args->tokens, text + position, (size_t)count * sizeof *text));
    OK(kiln_op_run(op, NULL));
    OK(kiln_tensor_read(context, &args->logits, logits, sizeof logits));
    for (int i = 0; i < 3; i++)
        CHECK(fabsf(logits[i < 2 ? i : 255] - expected[position + count - 1][i]) < 0.005f);
}

static void refuse(kiln_op *op, old_tiny_args args, int position, int count, const char *words)
{
    args.position = position;
    args.tokens.shape[0] = count;
    REFUSED(old_tiny_validate(&args), KILN_ERR_ARGUMENT, words);
    REFUSED(old_tiny_update(op, &args), KILN_ERR_ARGUMENT, words);
    REFUSED(kiln_op_run(op, NULL), KILN_ERR_STATE, "not prepared");
}

int main(void)
{
    kiln_context *context = NULL;
    OK(kiln_context_create(&(kiln_context_desc){0}, &context));
    old_tiny_args args = old_tiny_defaults();
    args.weights = read_weights();
    args.tokens.shape[0] = 8;
    OK(old_tiny_validate(&args));
    OK(kiln_tensor_alloc(context, &args.tokens));
    OK(kiln_tensor_alloc(context, &args.logits));
    kiln_op *op = NULL;
    OK(old_tiny_prepare(context, &args, &op));
    args.weights = (kiln_weights){0}; /* Nothing below may need them again. */

    feed(context, op, &args, 0, 2);
    refuse(op, args, 8, 1, "pass the context of 8");
    refuse(op, args, 1, 8, "pass the context of 8");
    refuse(op, args, INT32_MAX, 2, "pass the context of 8");
    feed(context, op, &args, 2, 1);
    refuse(op, args, -1, 2, "position is negative");
    refuse(op, args, 0, 9, "count");
    refuse(op, args, 0, 0, "count");
    feed(context, op, &args, 3, 1);
    feed(context, op, &args, 1, 2);

    kiln_op_destroy(op);
    kiln_tensor_free(&args.tokens);
    kiln_tensor_free(&args.logits);
    kiln_context_destroy(context);
    return 0;
}
