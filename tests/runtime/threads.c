/* Eight threads on one context. The fake driver runs no kernels, so with it only races show. */
#include "helpers.h"

#include <pthread.h>

#define ROUNDS 200

static kiln_context *context;

static void *work(void *number)
{
    const int id = *(const int *)number;
    const size_t length = 3 + (size_t)id % 2;
    t_saxpy_args args = {
        .a = (float)id, .x = make_buffer(context, length, 1), .y = make_buffer(context, length, 0)};
    t_smooth_args smooth = {.image = make_tensor(context, TENSOR(3, 1), (float[]){0, 1, 0}),
                            .result = make_tensor(context, TENSOR(3, 1), NULL),
                            .gain = (float)id};
    kiln_op *op = prepare(context, &t_saxpy_table, &args);
    for (int round = 0; round < ROUNDS; round++) {
        OK(t_saxpy(context, &args));
        OK(kiln_op_run(op, NULL));
        OK(t_smooth(context, &smooth));

        char own[32];
        sprintf(own, "x.length is %d,", 100 + id);
        REFUSED(t_saxpy(context, &(t_saxpy_args){.x.length = 100 + (size_t)id}), KILN_ERR_ARGUMENT,
                own);
    }
#ifndef FAKE_DRIVER
    const float gain = smooth.gain;
    CHECK(buffer_item(context, &args.y, 2) == (float)(2 + 2 * ROUNDS * 3 * id));
    CHECK(tensor_is(context, &smooth.result, (float[]){12 * gain, 17 * gain, 12 * gain}));
#endif
    kiln_op_destroy(op);
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    kiln_tensor_free(&smooth.image);
    kiln_tensor_free(&smooth.result);
    return NULL;
}

int main(void)
{
    context = open_context((kiln_context_desc){0});
    pthread_t threads[8];
    int numbers[COUNT(threads)];
    for (size_t i = 0; i < COUNT(threads); i++) {
        numbers[i] = (int)i + 1;
        CHECK(!pthread_create(&threads[i], NULL, work, &numbers[i]));
    }
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(!pthread_join(threads[i], NULL));
    kiln_context_destroy(context);
    return 0;
}
