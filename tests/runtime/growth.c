/* Updates and runs allocate nothing, and nothing grows in a long life. */
#include "heap.h"
#include "posing.h"

int main(void)
{
    kiln_context *context = open_as(fake_mali_g76, (kiln_context_desc){0});
    fake_record(false);
    kiln_tensor pair[] = {make_tensor(context, TENSOR(8, 8, 4), NULL),
                          make_tensor(context, TENSOR(8, 8, 4), NULL)};
    t_smooth_args args = {.image = pair[0], .result = pair[1]};
    kiln_op *op = prepare(context, &t_smooth_table, &args);
    kiln_op *single =
        prepare(context, &t_row_sum_table, &(t_row_sum_args){.src = pair[0], .dst = pair[1]});
    const kiln_run_desc windowed = {.window = &(kiln_window){1, {{1, 2, 0}}}};
    size_t calls = 0, objects = 0;
    for (int round = 0; round < 112000; round++) {
        args = (t_smooth_args){
            .image = pair[round % 2], .result = pair[!(round % 2)], .gain = (float)round};
        OK(t_smooth_update(op, &args));
        OK(kiln_op_run(op, NULL));
        OK(t_smooth(context, &args));
        OK(kiln_op_run(single, &windowed));
        if (round) continue;
        calls = heap_calls;
        objects = fake_live_objects();
    }
    CHECK(fake_count("clEnqueueNDRangeKernel") > 1000000);
    CHECK(calls > 0 && heap_calls == calls && fake_live_objects() == objects);

    const size_t blocks = heap_blocks;
    for (int cycle = 0; cycle < 10000; cycle++) {
        args.image.shape[0] = args.result.shape[0] = 1 + cycle % 8;
        kiln_op *brief = prepare(context, &t_smooth_table, &args);
        OK(kiln_op_run(brief, NULL));
        kiln_op_destroy(brief);
    }
    CHECK(heap_blocks == blocks && fake_live_objects() == objects);

    kiln_op_destroy(op);
    kiln_op_destroy(single);
    kiln_tensor_free(&pair[0]);
    kiln_tensor_free(&pair[1]);
    close_cleanly(context);
    CHECK(heap_blocks == 0);
    return 0;
}
