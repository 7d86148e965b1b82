/* What pipelines with dims, state and weights ask of a driver, which poses as GPUs. */
#include "heap.h"
#include "posing.h"
#include "r.h"
#include "weights.h"

static int failures;

#define AT_SECOND_TRY(call)                                                                        \
    do {                                                                                           \
        if ((call) != KILN_OK) {                                                                   \
            CHECK(*kiln_error_message() && ++failures == 1);                                       \
            OK(call);                                                                              \
        }                                                                                          \
    } while (0)

static r_stream_args stream_args(kiln_context *context)
{
    r_stream_args args = r_stream_defaults();
    args.rows = make_tensor(context, TENSOR(40, 4), NULL);
    args.fresh.mem = make_tensor(context, TENSOR(40, 4), NULL).mem;
    args.sum.mem = make_tensor(context, TENSOR(4), NULL).mem;
    args.weights = read_weights();
    return args;
}

static void finish(kiln_context *context, r_stream_args *args)
{
    kiln_tensor_free(&args->rows);
    kiln_tensor_free(&args->fresh);
    kiln_tensor_free(&args->sum);
    close_cleanly(context);
    CHECK(heap_blocks == 0);
}

static size_t things_made(void)
{
    return heap_calls + fake_count("clCreateBuffer") + fake_count("clCreateImage") +
           fake_count("clCreateKernel") + fake_count("clBuildProgram") +
           fake_count("clEnqueueWriteBuffer");
}

static void no_size_makes_anything(fake_device device)
{
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    r_stream_args args = stream_args(context);
    fake_record(false);
    kiln_op *op = prepare(context, &r_stream_table, &args);
    const size_t made = things_made();
    for (int n = 1; n <= 40; n++) {
        for (args.position = 0; args.position + n <= 300; args.position++) {
            args.rows.shape[0] = n;
            OK(r_stream_update(op, &args));
            OK(kiln_op_run(op, NULL));
        }
    }
    CHECK(things_made() == made);

    /* One kernel reads the gains. */
    args.position--;
    args.gains[2] = 5;
    fake_forget();
    OK(r_stream_update(op, &args));
    CHECK(fake_count("clSetKernelArg") == 1);
    kiln_op_destroy(op);
    finish(context, &args);
}

static size_t count_packs(void)
{
    size_t count = 0;
    for (size_t i = 0; fake_get("clEnqueueNDRangeKernel", i); i++)
        count += strstr(fake_get("clEnqueueNDRangeKernel", i)->source, "2.0f *") != NULL;
    return count;
}

static void weights_are_packed_once_in_a_context(void)
{
    kiln_context *context = open_as(fake_nvidia_h100, (kiln_context_desc){0});
    r_stream_args args = stream_args(context);
    fake_record(true);
    kiln_op *first = prepare(context, &r_stream_table, &args);
    OK(kiln_op_run(first, NULL));
    /* Two steps have three variants each, and it is fused into some. */
    const size_t packs = count_packs();
    CHECK(packs == 1);
    CHECK(info_of(first).persistent_bytes == sizeof(float[4]) + sizeof(float[300][4]));

    fake_forget();
    r_tally_args tally = {.rows = args.rows, .sum = args.sum, .weights = args.weights};
    kiln_op *second = prepare(context, &r_tally_table, &tally);
    kiln_op_destroy(first);
    first = prepare(context, &r_stream_table, &args);
    OK(kiln_op_run(first, NULL));
    CHECK(count_packs() == 0 && fake_count("clEnqueueWriteBuffer") == 2); /* Their zeros. */

    kiln_op_destroy(first);
    kiln_op_destroy(second);
    kiln_op_destroy(prepare(context, &r_stream_table, &args));
    CHECK(count_packs() == packs);
    finish(context, &args);
}

/* Fails a call of the driver's, or else of the heap. Returns whether it came. */
static bool survives(bool of_driver, size_t skip)
{
    kiln_context *context = open_as(fake_mali_g76, (kiln_context_desc){.compile_threads = 1});
    r_stream_args args = stream_args(context);
    kiln_op *op;
    failures = 0;
    if (of_driver) fake_fail(NULL, skip, CL_OUT_OF_RESOURCES);
    heap_failing_call = of_driver ? 0 : heap_calls + 1 + skip;
    AT_SECOND_TRY(kiln_prepare(context, &r_stream_table, &args, NULL, &op));
    args.rows.shape[0] = 3;
    AT_SECOND_TRY(r_stream_update(op, &args));
    AT_SECOND_TRY(kiln_op_run(op, NULL));
    AT_SECOND_TRY(kiln_op_reset(op));
    const bool came = of_driver ? fake_failed() : heap_calls >= heap_failing_call;
    heap_failing_call = 0;
    kiln_op_destroy(op);
    finish(context, &args);
    return came;
}

int main(void)
{
    no_size_makes_anything(fake_nvidia_h100);
    no_size_makes_anything(fake_adreno630);
    weights_are_packed_once_in_a_context();
    fake_record(false);
    for (int of_driver = 0; of_driver < 2; of_driver++)
        for (size_t skip = 0; survives(of_driver, skip);) skip += 1 + skip / 12;
    return 0;
}
