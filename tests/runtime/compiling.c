/* One prepare compiles on several threads. A cache's callback sees each thread that builds. */
#include "posing.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static pthread_t seen[16];
static size_t seen_count, awaited;

/* Holds each thread until all that are awaited have come, so that none takes another's share. */
static size_t load(void *user, const char *key, void *data, size_t capacity)
{
    (void)user, (void)key, (void)data, (void)capacity;
    const struct timespec limit = {.tv_sec = time(NULL) + 30};
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < seen_count && !pthread_equal(seen[i], pthread_self())) i++;
    if (i == seen_count) seen[seen_count++] = pthread_self();
    pthread_cond_broadcast(&arrival);
    while (seen_count < awaited) CHECK(!pthread_cond_timedwait(&arrival, &lock, &limit));
    pthread_mutex_unlock(&lock);
    return 0;
}

static void store(void *user, const char *key, const void *data, size_t size)
{
    (void)user, (void)key, (void)data, (void)size;
}

/* Gives the number of programs that were built. */
static size_t prepare_on(unsigned limit, size_t threads)
{
    seen_count = 0;
    awaited = threads;
    kiln_context *context = open_as(
        fake_mali_g76, (kiln_context_desc){.cache = {load, store, NULL}, .compile_threads = limit});
    t_smooth_args args = {.image = make_tensor(context, TENSOR(2, 3, 4), NULL),
                          .result = make_tensor(context, TENSOR(2, 3, 4), NULL)};
    kiln_op *op = prepare(context, &t_smooth_table, &args);
    CHECK(seen_count == threads && (threads > 1 || pthread_equal(seen[0], pthread_self())));
    OK(kiln_op_run(op, NULL));
    const size_t built = fake_count("clBuildProgram");
    kiln_op_destroy(op);
    kiln_op_destroy(prepare(context, &t_smooth_table, &args));
    CHECK(fake_count("clBuildProgram") == built);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.result);
    close_cleanly(context);
    return built;
}

int main(void)
{
    const size_t programs = prepare_on(1, 1);
    CHECK(programs > 2 && programs <= COUNT(seen));
    CHECK(prepare_on(0, 1) == programs); /* The callbacks might not be safe for more. */
    CHECK(prepare_on(2, 2) == programs);
    CHECK(prepare_on(1000, programs) == programs);
    return 0;
}
