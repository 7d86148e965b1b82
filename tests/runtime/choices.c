/* Choice by cost, substitutions in PTX, and large local memory. */
#include "c.h"
#include "posing.h"

static kiln_context *context;
static kiln_buffer dst;

static void start(fake_device device, kiln_context_desc desc)
{
    context = open_as(device, desc);
    dst = make_buffer(context, 4, 0);
}

static void finish(kiln_op *op)
{
    OK(kiln_op_run(op, NULL));
    kiln_op_destroy(op);
    kiln_buffer_free(&dst);
    close_cleanly(context);
}

/* As "variant " for each that failed to build, and then the one that runs. */
static bool tried(const kiln_op *op, const char *expected)
{
    char got[256] = "";
    for (const kiln_build_failure *f = kiln_op_get_build_failures(op); f; f = f->next)
        snprintf(got + strlen(got), sizeof got - strlen(got), "%s ", f->variant->name);
    snprintf(got + strlen(got), sizeof got - strlen(got), "%s", info_of(op).variant->name);
    if (strcmp(got, expected) != 0) fprintf(stderr, "tried '%s', not '%s'\n", got, expected);
    return !strcmp(got, expected);
}

static void the_cheapest_is_taken(void)
{
    static const struct {
        int n;
        cl_uint units;
        const char *refused, *expected;
    } cases[] = {
        {1, 4, NULL, "first"},
        {8, 4, NULL, "wide"},
        {16, 4, NULL, "wide"}, /* The first of equals. */
        {17, 4, NULL, "flat"},
        {17, 8, NULL, "wide"},
        {1000, 4, NULL, "between"}, /* It is the first that suits. */
        {1001, 4, NULL, "flat"},
        {2000, 4, NULL, "default"},
        {8, 4, "wide", "wide flat"},
        {17, 4, "flat", "flat twin"},
        {8, 4, "costly", "wide flat twin faulty between"},
        {20, 4, "costly", "flat twin wide faulty default"}, /* One cost divides by zero. */
        {24, 4, "costly", "flat twin faulty wide default"}, /* One is NaN. */
        {1, 4, "word_first", "first wide"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        start((fake_device){.compute_units = cases[i].units, .refuses = {cases[i].refused}},
              (kiln_context_desc){0});
        kiln_op *op = prepare(context, &c_priced_table, &(c_priced_args){cases[i].n, dst});
        CHECK(tried(op, cases[i].expected));
        finish(op);
    }
}

static void a_name_or_a_feature_narrows_the_rivals(void)
{
    kiln_op *op;
    start(fake_nvidia_h100, (kiln_context_desc){0});
    const c_priced_args args = {8, dst};
    OK(kiln_prepare(context, &c_priced_table, &args, &(kiln_op_desc){.variant = "twin"}, &op));
    CHECK(tried(op, "twin"));
    kiln_op_destroy(op);
    op = prepare(context, &c_priced_table, &args);
    CHECK(tried(op, "absent") && fake_count("clBuildProgram") == 2);
    finish(op);
}

static void an_older_table_has_neither(void)
{
    start(fake_nvidia_h100, (kiln_context_desc){0});
    kiln_op_table priced = c_priced_table, edited = c_edited_table;
    priced.version = edited.version = 3;
    kiln_op *op = prepare(context, &priced, &(c_priced_args){900, dst});
    CHECK(tried(op, "wide"));
    kiln_op_destroy(op);
    op = prepare(context, &edited, &(c_edited_args){2, dst});
    CHECK(tried(op, "missing") && !fake_count("clCreateProgramWithBinary"));
    finish(op);
}

static kiln_op *prepare_edited(int n)
{
    return prepare(context, &c_edited_table, &(c_edited_args){n, dst});
}

static bool runs_with(kiln_op *op, const char *text)
{
    fake_forget();
    OK(kiln_op_run(op, NULL));
    const fake_call *call = fake_get("clEnqueueNDRangeKernel", 0);
    return call->from_binary && strstr(call->source, text) && !strstr(call->source, "cold");
}

static void equal_sources_are_edited_apart(void)
{
    start(fake_nvidia_h100, (kiln_context_desc){0});
    kiln_op *warm = prepare_edited(0), *hot = prepare_edited(1);
    CHECK(runs_with(warm, "char warm[1]") && runs_with(hot, "char scorching_scorching[1]"));
    kiln_op_destroy(warm);
    finish(hot);
}

static struct {
    char bytes[4096];
    size_t size;
} kept;

static size_t load(void *user, const char *key, void *out, size_t capacity)
{
    (void)user, (void)key;
    if (out && capacity >= kept.size) memcpy(out, kept.bytes, kept.size);
    return kept.size;
}

static void store(void *user, const char *key, const void *bytes, size_t size)
{
    (void)user, (void)key;
    CHECK(size <= sizeof kept.bytes);
    memcpy(kept.bytes, bytes, kept.size = size);
}

static void the_cache_holds_the_edited_binary(void)
{
    for (size_t warm = 0; warm < 2; warm++) {
        start(fake_nvidia_h100, (kiln_context_desc){.cache = {.load = load, .store = store}});
        kiln_op *op = prepare_edited(0);
        CHECK(fake_count("clBuildProgram") == 2 - warm && runs_with(op, "char warm[1]"));
        finish(op);
    }
}

static void what_cannot_be_edited_or_held_falls_back(void)
{
    static const char *const cases[][2] = {
        {"missing default", "kiln_edited: its binary has no 'frozen' to replace"},
        {"broken default", "error: #error"},
        {"unreadable default", "CL_INVALID_BINARY"},
        {"large"},
        {"default"},
        {"default"}};
    for (int i = 0; i < (int)COUNT(cases); i++) {
        start(fake_nvidia_h100, (kiln_context_desc){0});
        kiln_op *op = prepare_edited(i + 2);
        CHECK(tried(op, cases[i][0]));
        CHECK(!cases[i][1] || strstr(kiln_op_get_build_failures(op)->message, cases[i][1]));
        finish(op);
    }
    for (int n = 0; n <= 5; n += 5) {
        start(fake_mali_g76, (kiln_context_desc){0});
        kiln_op *op = prepare_edited(n);
        CHECK(tried(op, "default"));
        finish(op);
    }
}

int main(void)
{
    the_cheapest_is_taken();
    a_name_or_a_feature_narrows_the_rivals();
    an_older_table_has_neither();
    equal_sources_are_edited_apart();
    the_cache_holds_the_edited_binary();
    what_cannot_be_edited_or_held_falls_back();
    return 0;
}
