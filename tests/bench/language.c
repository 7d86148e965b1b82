/* Runs an imported language model for language.py, which keeps Python out of what is timed.
 * Each line of input is a request and three numbers, and gets one line of JSON. */
#include "bench.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { TOKEN_STEP = 7919, COPY_FLOATS = 1 << 26 };

typedef struct model {
    bench b;
    kiln_op *op;
    kiln_tensor tokens, logits;
    int32_t *text;       /* A token for each position. */
    kiln_mapping scores; /* The last step's logits, on the host. */
    size_t vocabulary;
} model;

static void require(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

static kiln_weights map_file(const char *path)
{
    struct stat facts;
    const int file = open(path, O_RDONLY);
    require(file >= 0 && fstat(file, &facts) == 0, "cannot open the model");
    const void *data = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    require(data != MAP_FAILED, "cannot map the model");
    return (kiln_weights){data, (size_t)facts.st_size};
}

static void prepare(model *m, const char *tables, const char *path, int64_t context)
{
    void *loaded = dlopen(tables, RTLD_LAZY);
    if (!loaded) require(false, dlerror());
    const kiln_op_table *table = kiln_library_find(dlsym(loaded, "model_library"), "model");
    const kiln_weights weights = map_file(path);
    m->tokens = (kiln_tensor){.rank = 1, .shape = {context}, .type = KILN_I32};
    bench_require(kiln_tensor_alloc(m->b.context, &m->tokens));
    bench_require(kiln_op_create(m->b.context, table, NULL, &m->op));
    bench_require(kiln_op_set(m->op, "weights", KILN_KIND_WEIGHTS, &weights));
    bench_require(kiln_op_set(m->op, "tokens", KILN_KIND_TENSOR, &m->tokens));
    bench_require(kiln_op_validate(m->op));
    bench_require(kiln_op_get(m->op, "logits", KILN_KIND_TENSOR, &m->logits));
    bench_require(kiln_tensor_alloc(m->b.context, &m->logits));
    bench_require(kiln_op_set(m->op, "logits", KILN_KIND_TENSOR, &m->logits));
    bench_require(kiln_op_prepare(m->op));

    m->vocabulary = (size_t)kiln_tensor_count(&m->logits);
    m->text = calloc((size_t)context, sizeof *m->text);
    require(m->text, "out of memory");
    for (int64_t i = 0; i < context; ++i)
        m->text[i] = (int32_t)((i + 1) * TOKEN_STEP % (int64_t)m->vocabulary);

    kiln_op_info info;
    bench_require(kiln_op_get_info(m->op, &info));
    printf("{\"persistent\": %" PRIu64 ", \"activations\": %" PRIu64 "}", info.persistent_bytes,
           info.shared_bytes);
}

/* All that a caller does for each token, but choosing it. */
static void step(model *m, int64_t position, int64_t length, const kiln_run_desc *desc)
{
    bench_require(kiln_unmap(&m->scores));
    m->tokens.shape[0] = length;
    bench_require(kiln_op_set(m->op, "tokens", KILN_KIND_TENSOR, &m->tokens));
    bench_require(kiln_op_set_int(m->op, "position", position));
    bench_require(kiln_op_prepare(m->op));
    bench_require(kiln_tensor_write_async(m->b.context, &m->tokens, m->text + position,
                                          (size_t)length * sizeof *m->text, NULL));
    bench_require(kiln_op_run(m->op, desc));
    bench_require(kiln_tensor_map(m->b.context, &m->logits, KILN_MAP_READ, &m->scores));
}

static void time_steps(model *m, int64_t position, int64_t length, int64_t count)
{
    const double start = bench_now();
    for (int64_t i = 0; i < count; ++i) step(m, position + i * length, length, NULL);
    printf("%.9f", bench_now() - start);
}

static void print_logits(const model *m)
{
    const float *scores = m->scores.data;
    for (size_t i = 0; i < m->vocabulary; ++i) printf("%s%.9g", i ? " " : "\"", scores[i]);
    putchar('"');
}

/* For each dispatch that ran: its steps, its variant, and when it started and ended. */
static void profile(model *m, int64_t position, int64_t length)
{
    kiln_op_info info;
    step(m, position, length, NULL);
    bench_require(kiln_op_get_info(m->op, &info));
    cl_event *events = calloc(info.dispatch_count, sizeof(cl_event));
    require(events, "out of memory");
    step(m, position, length, &(kiln_run_desc){.dispatch_events = events});
    const char *before = "[";
    for (size_t i = 0; i < info.dispatch_count; ++i) {
        if (!events[i]) continue;
        uint64_t start, end;
        kiln_dispatch_info dispatch;
        bench_require(kiln_op_get_dispatch(m->op, i, &dispatch));
        bench_require(kiln_event_times(events[i], &start, &end));
        printf("%s[\"%s\", \"%s\", %" PRIu64 ", %" PRIu64 "]", before, dispatch.steps,
               dispatch.variant->name, start, end);
        kiln_event_release(events[i]);
        before = ", ";
    }
    putchar(']');
    free(events);
}

static void print_device(const model *m)
{
#define NAME(constant, name) [constant] = (name),
    static const char *const classes[] = {KILN_CLASSES(NAME)};
    printf("{\"name\": \"%s\", \"class\": \"%s\"}", m->b.info->device->name,
           classes[m->b.info->device_class]);
}

static kiln_backend backend_named(const char *text)
{
    static const char *const backends[] = {KILN_BACKENDS(NAME)};
    unsigned backend = 0;
    while (backend < KILN_BACKEND_END && strcmp(text, backends[backend]) != 0) ++backend;
    return (kiln_backend)backend;
}

int main(int argc, char **argv)
{
    require(argc == 7, "usage: language BACKEND DEVICE CACHE plain|profiling TABLES MODEL");
    const kiln_context_desc desc = {.backend = backend_named(argv[1]),
                                    .device_name = *argv[2] ? argv[2] : NULL,
                                    .cache_dir = argv[3],
                                    .profiling = strcmp(argv[4], "profiling") == 0};
    static model m;
    bench_require(kiln_context_create(&desc, &m.b.context));
    m.b.info = kiln_context_get_info(m.b.context);

    for (char line[128]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        char *rest = line + strcspn(line, " \n");
        int64_t numbers[3];
        const size_t length = (size_t)(rest - line);
        for (int i = 0; i < 3; ++i) numbers[i] = strtoll(rest, &rest, 10);
        line[length] = 0;
        if (!strcmp(line, "device")) print_device(&m);
        if (!strcmp(line, "copy")) printf("%f", bench_copy_rate(&m.b, COPY_FLOATS));
        if (!strcmp(line, "prepare")) prepare(&m, argv[5], argv[6], numbers[0]);
        if (!strcmp(line, "time")) time_steps(&m, numbers[0], numbers[1], numbers[2]);
        if (!strcmp(line, "logits")) print_logits(&m);
        if (!strcmp(line, "profile")) profile(&m, numbers[0], numbers[1]);
        putchar('\n');
    }
    bench_require(kiln_unmap(&m.scores));
    kiln_op_destroy(m.op);
    kiln_tensor_free(&m.tokens);
    kiln_tensor_free(&m.logits);
    bench_close(&m.b);
    return 0;
}
