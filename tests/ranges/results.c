/* Pipelines with dims and state give the right results at every size, on the back end whose name
 * is the argument, and Kiln allocates nothing on the way. */
#include "r.h"
#include "weights.h"

enum { MAX_N = 40, CONTEXT = 300, ROOM = 1024 };

static size_t heap_calls;
static kiln_context *context;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);

void *__wrap_realloc(void *block, size_t size)
{
    heap_calls++;
    return __real_realloc(block, size);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = __wrap_malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Memory that any view here fits. */
static cl_mem room(void)
{
    kiln_tensor tensor = TENSOR(ROOM);
    OK(kiln_tensor_alloc(context, &tensor));
    return tensor.mem;
}

/* Small whole numbers, so that all sums are exact. */
static void write_random(const kiln_tensor *view, float *values)
{
    const int64_t count = kiln_tensor_count(view);
    for (int64_t i = 0; i < count; i++) values[i] = (float)(random_below(9) - 4);
    if (count) OK(kiln_tensor_write(context, view, values, (size_t)count * sizeof *values));
}

static bool holds(const kiln_op *op, const char *name, const float *expected, int count)
{
    static float got[4 * CONTEXT];
    kiln_tensor view;
    OK(kiln_op_get_tensor(op, name, &view));
    OK(kiln_tensor_read(context, &view, got, (size_t)count * sizeof *got));
    for (int i = 0; i < count; i++)
        if (got[i] != expected[i]) return false;
    return true;
}

static void run_for_free(kiln_op *op, const kiln_op_table *table, const void *args)
{
    const size_t before = heap_calls;
    OK(kiln_update(op, table, args));
    OK(kiln_op_run(op, NULL));
    CHECK(before && heap_calls == before);
}

typedef struct stream {
    r_stream_args args;
    kiln_op *op;
    float cache[CONTEXT][4], sum[4];
} stream;

static void open_stream(stream *s)
{
    *s = (stream){.args = r_stream_defaults()};
    s->args.rows = TENSOR(3, 4);
    s->args.rows.mem = room();
    s->args.fresh.mem = room();
    s->args.sum.mem = room();
    s->args.weights = read_weights();
    OK(kiln_prepare(context, &r_stream_table, &s->args, NULL, &s->op));
    s->args.weights = (kiln_weights){0};
}

static void close_stream(stream *s)
{
    kiln_op_destroy(s->op);
    kiln_tensor_free(&s->args.rows);
    kiln_tensor_free(&s->args.fresh);
    kiln_tensor_free(&s->args.sum);
}

/* Sets the arguments of a step, and takes it on the host. */
static void plan_step(stream *s, int n, int position)
{
    float rows[MAX_N][4];
    s->args.rows.shape[0] = n;
    s->args.position = position;
    s->args.gains[random_below(4)] = (float)random_below(3);
    write_random(&s->args.rows, *rows);
    for (int c = 0; c < 4; c++) {
        const float weight = 2.0F * (float)(c + 1);
        for (int i = 0; i < n; i++)
            s->cache[position + i][c] = weight * rows[i][c] + (float)(n + i);
        s->sum[c] = 0;
        for (int i = 0; i < position + n; i++)
            s->sum[c] += weight * s->cache[i][c] * s->args.gains[c];
    }
}

static void step(stream *s, int n, int position)
{
    plan_step(s, n, position);
    run_for_free(s->op, &r_stream_table, &s->args);
    CHECK(holds(s->op, "fresh", s->cache[position], 4 * n) && holds(s->op, "sum", s->sum, 4));
}

static void every_size_is_right(stream *s)
{
    for (int n = 1; n <= MAX_N; n++) step(s, n, 0);
    for (int position = 0; position < CONTEXT; position += 1 + position / 24) step(s, 1, position);
    for (int i = 0; i < 60; i++) {
        const int n = 1 + random_below(MAX_N);
        step(s, n, i % 3 ? random_below(CONTEXT + 1 - n) : CONTEXT - n);
    }
    CHECK(holds(s->op, "cache", *s->cache, 4 * CONTEXT));
}

/* The first step of that op must run in this variant, and the events go with what is reported. */
static void runs_as(stream *s, int n, const char *variant)
{
    kiln_op_info info;
    cl_event events[16];
    step(s, n, 0);
    OK(kiln_op_get_info(s->op, &info));
    CHECK(info.dispatch_count <= COUNT(events));
    OK(kiln_op_run(s->op, &(kiln_run_desc){.dispatch_events = events}));
    for (size_t i = 0; i < info.dispatch_count; i++) {
        kiln_dispatch_info dispatch;
        OK(kiln_op_get_dispatch(s->op, i, &dispatch));
        CHECK(dispatch.once == !events[i] &&
              dispatch.once == !strcmp(dispatch.dispatch->name, "pack"));
        kiln_event_release(events[i]);
        if (!strcmp(dispatch.table->args[0].name, "start")) {
            int32_t start = 0;
            OK(kiln_op_get_dispatch_arg(s->op, i, 0, &start));
            CHECK(start == n);
        }
        if (!variant || strcmp(dispatch.dispatch->name, "apply") != 0) continue;
        kiln_tensor src = {0};
        OK(kiln_op_get_dispatch_arg(s->op, i, 0, &src));
        CHECK(!strcmp(dispatch.variant->name, variant) && src.shape[0] == n);
        variant = NULL;
    }
    CHECK(!variant);
}

static void refusals_keep_the_state(stream *s)
{
    r_stream_args bad = s->args;
    bad.rows.shape[0] = MAX_N + 1;
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "n is 41, but must be from 1 to 40");
    REFUSED(kiln_op_run(s->op, NULL), KILN_ERR_STATE, "not prepared");
    CHECK(holds(s->op, "cache", *s->cache, 4 * CONTEXT));
    bad.rows.shape[0] = 2;
    bad.position = -1;
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "position is -1");
    bad.position = CONTEXT - 1;
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "position + n <= 300");
    bad.position = 0;
    bad.rows.shape[1] = 5;
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "rows");
    bad.rows.shape[1] = 4;
    bad.fresh = TENSOR(3, 4);
    bad.fresh.mem = s->args.fresh.mem;
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT,
            "must have (2, 4); with no shape, the output fresh follows the inputs");
    bad.fresh = (kiln_tensor){.mem = bad.rows.mem};
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "overlaps");
    bad.fresh = (kiln_tensor){.mem = s->args.fresh.mem, .offset = ROOM - 8};
    OK(r_stream_update(s->op, &bad));
    kiln_tensor view;
    REFUSED(kiln_op_get_tensor(s->op, "cahce", &view), KILN_ERR_ARGUMENT, "; its state: cache");
    bad.rows.shape[0] = 3; /* The same memory is now too small. */
    REFUSED(r_stream_update(s->op, &bad), KILN_ERR_ARGUMENT, "fresh");
    step(s, 5, 100);
}

static void other_layouts_keep_the_state(stream *s)
{
    s->args.rows.strides[0] = 8;
    s->args.rows.strides[1] = 1;
    OK(r_stream_update(s->op, &s->args));
    step(s, 17, 20);
    s->args.rows.strides[0] = 12;
    s->args.rows.offset = 16;
    step(s, 1, 21);
    step(s, 32, 7);
}

static void each_op_has_its_own_state(stream *s)
{
    static stream other;
    open_stream(&other);
    step(&other, 2, 200);
    close_stream(s); /* It made the constants that the other has. */
    step(&other, 9, 202);
    OK(kiln_op_reset(other.op));
    memset(other.cache, 0, sizeof other.cache);
    step(&other, 4, 250);
    close_stream(&other);
}

static void one_call_keeps_state_until_cleared(stream *s)
{
    open_stream(s);
    s->args.weights = read_weights();
    kiln_tensor sum = TENSOR(4);
    sum.mem = s->args.sum.mem;
    for (int i = 0; i < 12; i++) {
        if (i == 8) kiln_context_clear(context);
        if (i == 8) memset(s->cache, 0, sizeof s->cache);
        plan_step(s, 1 + 3 * i, 10 * i);
        const size_t before = heap_calls;
        OK(r_stream(context, &s->args));
        CHECK((heap_calls == before) == (i % 8 != 0));
        float got[4];
        OK(kiln_tensor_read(context, &sum, got, sizeof got));
        for (int c = 0; c < 4; c++) CHECK(got[c] == s->sum[c]);
    }
    close_stream(s);
}

/* It starts where the first list is empty, and where views hold that fail at other sizes. */
static void views_hold_throughout(void)
{
    r_joined_args args = {.old = TENSOR(0), .young = TENSOR(4), .sum.mem = room()};
    kiln_tensor old = {.mem = room()};
    kiln_op *op;
    args.young.mem = room();
    OK(kiln_prepare(context, &r_joined_table, &args, NULL, &op));
    for (int i = 0; i < 2 * 21; i++) {
        float both[64], sum[4] = {0};
        const int past = i * 5 % 21, now = 4 + 4 * random_below(8);
        args.old.shape[0] = past;
        args.old.mem = past ? old.mem : NULL;
        args.young.shape[0] = now;
        write_random(&args.old, both);
        write_random(&args.young, both + past);
        for (int j = past % 4; j < past + now; j++) sum[(j - past % 4) % 4] -= both[j];
        run_for_free(op, &r_joined_table, &args);
        CHECK(holds(op, "sum", sum, 4));
    }
    args.young.shape[0] = 6;
    REFUSED(r_joined_update(op, &args), KILN_ERR_ARGUMENT,
            "now is 6, but must be from 4 to 32, and a multiple of 4");
    kiln_op_destroy(op);
    kiln_tensor_free(&old);
    kiln_tensor_free(&args.young);
    kiln_tensor_free(&args.sum);
}

/* It starts where the steps can be fused. Sizes that do not broadcast are refused. */
static void fusion_holds_throughout(void)
{
    r_spread_args args = {.n = 2, .rows = TENSOR(2, 4), .sum.mem = room()};
    kiln_op *op;
    args.rows.mem = room();
    OK(kiln_prepare(context, &r_spread_table, &args, NULL, &op));
    for (int turn = 0; turn < 9; turn++) {
        float rows[3][4], sum[3][4];
        const int n = args.n = 1 + turn / 3, m = 1 + turn % 3, most = n > m ? n : m;
        args.rows.shape[0] = m;
        if (n != m && n > 1 && m > 1) {
            REFUSED(r_spread_update(op, &args), KILN_ERR_ARGUMENT, "std/add");
            continue;
        }
        write_random(&args.rows, *rows);
        for (int i = 0; i < most; i++)
            for (int c = 0; c < 4; c++) sum[i][c] = (float)(7 + i % n) + rows[i % m][c];
        run_for_free(op, &r_spread_table, &args);
        CHECK(holds(op, "sum", *sum, 4 * most));
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.rows);
    kiln_tensor_free(&args.sum);
}

/* A shape that is no dim makes a new plan, by name here. */
static void state_outlasts_plans(void)
{
    kiln_op *op;
    kiln_tensor rows = TENSOR(1, 4), result = {.mem = room()};
    const kiln_weights weights = read_weights();
    float sum[4] = {0};
    rows.mem = room();
    OK(kiln_op_create(context, &r_tally_table, NULL, &op));
    OK(kiln_op_set(op, "weights", KILN_KIND_WEIGHTS, &weights));
    OK(kiln_op_set(op, "sum", KILN_KIND_TENSOR, &result));
    for (int at = 0, turn = 0; turn < 6; at += (int)rows.shape[0], turn++) {
        float values[3][4];
        rows.shape[0] = 1 + turn / 2;
        write_random(&rows, *values);
        for (int i = 0; i < 4 * rows.shape[0]; i++)
            sum[i % 4] += 2.0F * (float)(i % 4 + 1) * values[i / 4][i % 4];
        OK(kiln_op_set(op, "rows", KILN_KIND_TENSOR, &rows));
        OK(kiln_op_set_int(op, "at", at));
        const size_t before = heap_calls;
        OK(kiln_op_prepare(op));
        CHECK((heap_calls == before) == turn % 2);
        OK(kiln_op_run(op, NULL));
        CHECK(holds(op, "sum", sum, 4));
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&rows);
    kiln_tensor_free(&result);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const kiln_backend backend = !strcmp(argv[1], "gles")     ? KILN_BACKEND_GLES
                                 : !strcmp(argv[1], "vulkan") ? KILN_BACKEND_VULKAN
                                                              : KILN_BACKEND_OPENCL;
    OK(kiln_context_create(&(kiln_context_desc){.backend = backend, .compile_threads = 1},
                           &context));
    static stream s;
    open_stream(&s);
    every_size_is_right(&s);
    runs_as(&s, 1, "together");
    runs_as(&s, 16, "pairs");
    runs_as(&s, 15, "default");
    runs_as(&s, 14, "pairs");
    runs_as(&s, 7, "together");
    refusals_keep_the_state(&s);
    other_layouts_keep_the_state(&s);
    each_op_has_its_own_state(&s);
    one_call_keeps_state_until_cleared(&s);
    views_hold_throughout();
    fusion_holds_throughout();
    state_outlasts_plans();
    kiln_context_destroy(context);
    return 0;
}
