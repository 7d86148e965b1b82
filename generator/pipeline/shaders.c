#include "pipeline/shaders.h"

#include "spirv/glslang.h"

#include <stdlib.h>

/* Where a job's module goes, and who is named if there is none. */
typedef struct order {
    kiln_spirv *module;
    const instance *owner;
    const char *kernel, *variant;
} order;

typedef struct batch {
    gen *g;
    uint32_t classes;
    arena pool;
    map seen;
    LIST(spirv_job) jobs;
    LIST(order) orders;
} batch;

static void add_job(batch *b, const kiln_source *source, const char *macros, order wanted)
{
    text glsl = {.pool = &b->pool};
    for (size_t i = 0; i < source->piece_count; i++) {
        text_put(&glsl, source->pieces[i]);
        if (!i) text_put(&glsl, macros);
    }
    PUSH(&b->pool, b->jobs, (spirv_job){.glsl = text_string(&glsl)});
    PUSH(&b->pool, b->orders, wanted);
}

static void add_source(batch *b, const instance *owner, const kiln_variant *v,
                       const kiln_source *source)
{
    const void *key = source->shader;
    if (!key || source->shader->spirv.words || map_get(&b->seen, &key, sizeof key)) return;
    map_put(&b->seen, &key, sizeof key, b);
    kiln_shader *shader = (kiln_shader *)source->shader;
    add_job(b, source, "", (order){&shader->spirv, owner, source->kernel, v->name});
    if (shader->flags & (KILN_SHADER_STORES_8 | KILN_SHADER_STORES_16))
        add_job(b, source, "#define KILN_NARROW 1\n",
                (order){&shader->narrow, owner, source->kernel, v->name});
}

static void add_table(batch *b, const instance *owner, const kiln_op_table *table)
{
    for (size_t i = 0; i < table->variant_count; i++) {
        const kiln_variant *v = &table->variants[i];
        if (!(v->classes & b->classes)) continue;
        for (size_t j = 0; j < v->node_count; j++) add_table(b, owner, v->nodes[j].table);
        for (size_t j = 0; j < v->dispatch_count; j++)
            add_source(b, owner, v, v->dispatches[j].source);
    }
}

/* With no indent and no end. Lines count from 1. */
static void put_line(text *out, const char *glsl, unsigned long number)
{
    for (; number > 1 && strchr(glsl, '\n'); number--) glsl = strchr(glsl, '\n') + 1;
    glsl += strspn(glsl, " ");
    text_add(out, glsl, strcspn(glsl, "\n"));
}

/* The log, with the shader's line under each message that names one. */
static const char *explain(arena *pool, const spirv_job *job)
{
    static const char place[] = "ERROR: 0:";
    text out = {.pool = pool};
    unsigned long shown = 0;
    for (const char *line = job->log; *(line += strspn(line, "\n")); line += strcspn(line, "\n")) {
        text_put(&out, "\n  ");
        put_line(&out, line, 1);
        if (strncmp(line, place, strlen(place)) != 0) continue;
        const unsigned long number = strtoul(line + strlen(place), NULL, 10);
        if (number == shown) continue;
        text_put(&out, "\n      ");
        put_line(&out, job->glsl, shown = number);
    }
    return text_string(&out);
}

/* An op's kernels mostly fail alike, so only its first refusal is reported. */
static bool deliver(batch *b)
{
    const instance *refused = NULL;
    for (size_t i = 0; i < b->jobs.count; i++) {
        const spirv_job *job = &b->jobs.items[i];
        const order *o = &b->orders.items[i];
        if (!job->log) {
            *o->module = (kiln_spirv){GEN_INTERN(b->g, job->made.words, job->made.word_count),
                                      job->made.word_count};
        } else if (o->owner != refused) {
            refused = o->owner;
            fault(&b->g->all, refused->op->at,
                  "glslang refuses the kernel %s of '%s', in the variant '%s':%s", o->kernel,
                  refused->name, o->variant, explain(&b->pool, job));
        }
    }
    return !refused;
}

bool shaders_compile(gen *g, const instance *const *ops, size_t count, uint32_t classes)
{
    batch b = {.g = g, .classes = classes};
    b.seen.pool = &b.pool;
    for (size_t i = 0; i < count; i++) add_table(&b, ops[i], &ops[i]->table);
    const char *problem = b.jobs.count ? spirv_compile(&b.pool, b.jobs.items, b.jobs.count) : NULL;
    const bool ok = problem ? fault(&g->all, 0, "%s", problem) : deliver(&b);
    arena_free(&b.pool);
    return ok;
}
