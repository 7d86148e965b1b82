/* What native.py calls: the generator and the runtime in one shared library. Tables and device
 * descriptions cross as plain values, so Python mirrors none of their layout. */
#include "kiln.h"
#include "pipeline/compile.h"
#include "pipeline/shaders.h"

#include <string.h>

typedef void (*any_function)(void);

/* Naming each function here also pulls it out of a static runtime. */
KILN_API any_function bridge_function(const char *name)
{
#define ENTRY(function) {#function, (any_function)(function)},
#define FUNCTIONS(X)                                                                               \
    X(kiln_error_message)                                                                          \
    X(kiln_context_destroy)                                                                        \
    X(kiln_context_finish)                                                                         \
    X(kiln_buffer_alloc)                                                                           \
    X(kiln_buffer_write)                                                                           \
    X(kiln_buffer_read)                                                                            \
    X(kiln_buffer_free)                                                                            \
    X(kiln_tensor_alloc)                                                                           \
    X(kiln_tensor_write)                                                                           \
    X(kiln_tensor_read)                                                                            \
    X(kiln_tensor_free)                                                                            \
    X(kiln_op_set_int)                                                                             \
    X(kiln_op_set_float)                                                                           \
    X(kiln_op_set)                                                                                 \
    X(kiln_op_get)                                                                                 \
    X(kiln_op_validate)                                                                            \
    X(kiln_op_prepare)                                                                             \
    X(kiln_op_run)                                                                                 \
    X(kiln_op_destroy)
    static const struct {
        const char *name;
        any_function address;
    } functions[] = {FUNCTIONS(ENTRY)};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0) return functions[i].address;
    return NULL;
}

/* The names of each enumeration, in order. */
#define WORD(constant, ...) FIRST(__VA_ARGS__, 0) " "
#define FIRST(name, ...) name
KILN_API const char *const bridge_types = "- " KILN_TYPES(WORD);
KILN_API const char *const bridge_storages = "- " KILN_STORAGES(WORD);
KILN_API const char *const bridge_precisions = "- " KILN_PRECISIONS(WORD);
KILN_API const char *const bridge_classes = "- " KILN_CLASSES(WORD);
KILN_API const char *const bridge_features = KILN_FEATURES(WORD);
KILN_API const char *const bridge_kinds = KILN_KINDS(WORD);
KILN_API const char *const bridge_backends = KILN_BACKENDS(WORD);

/* Compiles, and passes on each table with the generator that holds it. Both live
 * as long as the process. */
KILN_API bool bridge_compile(const char *const *specs, size_t spec_count, const char *only,
                             const char *include, uint32_t precisions, uint32_t storages,
                             uint32_t types, kiln_backend backend, uint32_t classes,
                             void (*visit)(const kiln_op_table *table, const char *name, gen *g))
{
    const compile_request request = {.specs = specs,
                                     .spec_count = spec_count,
                                     .includes = &include,
                                     .include_count = include != NULL,
                                     .backends = KILN_BIT(backend),
                                     .classes = classes,
                                     .precisions = precisions,
                                     .storages = storages,
                                     .types = types,
                                     .only = only,
                                     .tolerant = true,
                                     .text_only = true,
                                     .keep_unfused = true};
    compile_result result = {0};
    if (!compile(&request, &result)) {
        compile_free(&result);
        return false;
    }
    for (size_t i = 0; i < result.op_count; i++)
        visit(result.ops[i].table, result.ops[i].table->name, result.gen);
    return true;
}

/* SPIR-V is slow to make, so a class gets it when it first runs. */
KILN_API bool bridge_make_ready(gen *g, const kiln_op_table *table, kiln_class device_class)
{
    const instance *op = instance_find(g, table);
    return table->backend != KILN_BACKEND_VULKAN ||
           shaders_compile(g, &op, 1, KILN_BIT(device_class) | KILN_BIT(KILN_CLASS_GENERIC));
}

KILN_API void bridge_each_arg(const kiln_op_table *table,
                              void (*visit)(const char *name, int kind, int lanes, bool written))
{
    for (const kiln_arg *arg = table->args; arg < table->args + table->arg_count; arg++)
        visit(arg->name, arg->kind, arg->lanes,
              (arg->flags & (KILN_ARG_WRITE | KILN_ARG_OWNED)) == KILN_ARG_WRITE);
}

KILN_API void bridge_each_variant(const kiln_op_table *table,
                                  void (*visit)(const kiln_variant *variant, const char *name,
                                                const char *params, uint32_t classes,
                                                uint64_t needs, const kiln_format *formats))
{
    for (uint32_t i = 0; i < table->variant_count; i++) {
        const kiln_variant *v = &table->variants[i];
        visit(v, v->name, v->params, v->classes, kiln_variant_sets(table, v).features, v->formats);
    }
}

/* Of a pipeline's variant, these are all that its nodes might run. */
KILN_API void bridge_each_source(const kiln_variant *variant,
                                 void (*visit)(const char *options, const char *const *pieces,
                                               uint32_t piece_count))
{
    for (uint16_t i = 0; i < variant->dispatch_count; i++) {
        const kiln_source *source = variant->dispatches[i].source;
        visit(source->options, source->pieces, source->piece_count);
    }
    for (uint16_t i = 0; i < variant->node_count; i++) {
        const kiln_op_table *table = variant->nodes[i].table;
        for (uint32_t j = 0; j < table->variant_count; j++)
            bridge_each_source(&table->variants[j], visit);
    }
}

/* `facts` receives the device's class, features and storages. NULL on failure. */
KILN_API kiln_context *bridge_context(kiln_backend backend, const char *cache_dir,
                                      uint64_t facts[3], const char **name)
{
    kiln_context *context = NULL;
    const kiln_context_desc desc = {.backend = backend, .cache_dir = cache_dir};
    if (kiln_context_create(&desc, &context) != KILN_OK) return NULL;
    const kiln_device *device = kiln_context_get_info(context)->device;
    facts[0] = (uint64_t)device->device_class;
    facts[1] = kiln_context_get_info(context)->sets->features;
    facts[2] = device->storages;
    *name = device->name;
    return context;
}

/* Has the device claim a feature that only says what is fast, so that its variants can be tested.
 */
KILN_API void bridge_claim(kiln_context *context, kiln_feature feature)
{
    ((kiln_sets *)kiln_context_get_info(context)->sets)->features |= KILN_WIDE_BIT(feature);
}

KILN_API kiln_status bridge_op_create(kiln_context *context, const kiln_op_table *table,
                                      const int choices[3], const char *variant, bool unfused,
                                      kiln_op **out)
{
    const kiln_op_desc desc = {.device_class = (kiln_class)choices[0],
                               .precision = (kiln_precision)choices[1],
                               .storage = (kiln_storage)choices[2],
                               .variant = variant,
                               .unfused = unfused};
    return kiln_op_create(context, table, &desc, out);
}

KILN_API kiln_status bridge_each_dispatch(const kiln_op *op,
                                          void (*visit)(const char *steps, const char *variant))
{
    kiln_op_info info = {0};
    kiln_status status = kiln_op_get_info(op, &info);
    for (size_t i = 0; status == KILN_OK && i < info.dispatch_count; i++) {
        kiln_dispatch_info dispatch = {0};
        status = kiln_op_get_dispatch(op, i, &dispatch);
        if (status == KILN_OK) visit(dispatch.steps, dispatch.variant->name);
    }
    return status;
}

/* Benchmarks loop here, where Python's cost for each call is left out. */
KILN_API kiln_status bridge_run_many(kiln_op *op, int count)
{
    kiln_status status = KILN_OK;
    for (int i = 0; status == KILN_OK && i < count; i++) status = kiln_op_run(op, NULL);
    return status;
}

/* The name and params of the last dispatch's variant. */
KILN_API kiln_status bridge_chosen(const kiln_op *op, const char *words[2])
{
    kiln_op_info info = {0};
    kiln_dispatch_info last = {0};
    kiln_status status = kiln_op_get_info(op, &info);
    if (status == KILN_OK) status = kiln_op_get_dispatch(op, info.dispatch_count - 1, &last);
    if (status != KILN_OK) return status;
    words[0] = last.variant->name;
    words[1] = last.variant->params;
    return KILN_OK;
}

/* Why the first variant that prepare passed over did not build. NULL if there is none. */
KILN_API const char *bridge_build_failure(const kiln_op *op, const char **variant)
{
    const kiln_build_failure *failure = kiln_op_get_build_failures(op);
    if (!failure) return NULL;
    *variant = failure->variant->name;
    return failure->message;
}
