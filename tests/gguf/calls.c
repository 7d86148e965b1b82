/* What a language model of two layers asks of a driver, which poses as other devices. */
#include "lm.h"
#include "plan/checksum.h"
#include "posing.h"
#include "weights.h"

enum { LAYERS = 2, WIDTH = 32, CONTEXT = 5000, CACHE_BYTES = LAYERS * 2 * CONTEXT * WIDTH * 2 };

static size_t things_made(void)
{
    return fake_count("clCreateBuffer") + fake_count("clCreateKernel") +
           fake_count("clBuildProgram") + fake_count("clEnqueueWriteBuffer");
}

static size_t dispatches_at(kiln_op *op, lm_model_args *args, int position, int count)
{
    args->position = position;
    args->tokens.shape[0] = count;
    fake_forget();
    OK(lm_model_update(op, args));
    OK(kiln_op_run(op, NULL));
    CHECK(things_made() == 0);
    return fake_count("clEnqueueNDRangeKernel");
}

static void run_as(fake_device device)
{
    kiln_context *context = open_as(device, (kiln_context_desc){0});
    fake_record(false);
    lm_model_args args = lm_model_defaults();
    args.weights = read_weights();
    args.tokens.shape[0] = CONTEXT;
    OK(lm_model_validate(&args));
    OK(kiln_tensor_alloc(context, &args.tokens));
    OK(kiln_tensor_alloc(context, &args.logits));
    kiln_op *op = prepare(context, &lm_model_table, &args);

    /* The embedding is nearly half of the file, and is the output's matrix too. */
    CHECK(info_of(op).persistent_bytes - CACHE_BYTES < args.weights.size * 11 / 10);
    for (int position = 0; position < CONTEXT; position += 1 + position / 16) {
        CHECK(dispatches_at(op, &args, position, 1) <= 7 * LAYERS + 2);
        CHECK(dispatches_at(op, &args, position, CONTEXT - position) > 0);
        CHECK(dispatches_at(op, &args, CONTEXT - 1 - position, position + 1) > 0);
    }

    kiln_op_destroy(op);
    kiln_tensor_free(&args.tokens);
    kiln_tensor_free(&args.logits);
    close_cleanly(context);
}

static void every_piece_counts_in_its_place(void)
{
    enum { SIZE = 48 * KILN_PIECE_BYTES + 43 };
    char *bytes = calloc(1, SIZE);
    CHECK(bytes);
    const kiln_weights file = {bytes, SIZE};
    const size_t places[] = {0, 8, 32, KILN_PIECE_BYTES - 1, KILN_PIECE_BYTES, SIZE - 12, SIZE - 1};
    kiln_link link = {.compile_threads = 1};
    kiln_lock_init(&link.lock);
    uint64_t sums[COUNT(places) + 1] = {kiln_checksum(&link, 6, file)};
    link.compile_threads = 3;
    CHECK(kiln_checksum(&link, 6, file) == sums[0]);
    for (size_t i = 0; i < COUNT(places); i++) {
        bytes[places[i]] = 1;
        sums[i + 1] = kiln_checksum(&link, 6, file);
        for (size_t j = 0; j <= i; j++) CHECK(sums[j] != sums[i + 1]);
        bytes[places[i]] = 0;
    }
    kiln_lock_destroy(&link.lock);
    free(bytes);
}

int main(void)
{
    run_as(fake_nvidia_h100);
    run_as(fake_adreno750);
    run_as(fake_mali_g710);
    run_as(fake_pocl_cpu);
    every_piece_counts_in_its_place();
    return 0;
}
