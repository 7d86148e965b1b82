#include "program.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdlib.h>

static uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count)
{
    return kiln_hash_bytes(hash, words, count * sizeof *words);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return kiln_hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t key_of(const kiln_link *link, const kiln_recipe *from)
{
    const kiln_device *device = &link->device;
    const kiln_source *source = from->source;
    const char *const parts[] = {source->kernel,           from->options, device->platform,
                                 device->platform_version, device->name,  device->vendor,
                                 device->version,          device->driver};
    uint64_t key = sizeof(void *); /* A 32-bit process may get other binaries. */
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) key = hash_text(key, parts[i]);
    for (uint32_t i = 0; i < source->piece_count; i++) key = hash_text(key, source->pieces[i]);
    if (!kiln_runs_shaders(link)) {
        for (const char *const *text = from->setting.substitutions; text && *text; text++)
            key = hash_text(key, *text);
        return key;
    }
    const kiln_shader *shader = source->shader;
    key = hash_words(key, shader->spirv.words, shader->spirv.word_count);
    key = hash_words(key, shader->narrow.words, shader->narrow.word_count);
    key = hash_words(key, from->setting.group, 3);
    return hash_words(key, from->setting.resources, shader->resource_count);
}

static kiln_status build(const kiln_link *link, kiln_program *program, const kiln_recipe *from,
                         const kiln_cache_entry *binary)
{
    kiln_built built = {0};
    const kiln_status status = link->backend->build_program(link, from->source, &from->setting,
                                                            from->options, binary, &built);
    if (status == KILN_OK)
        program->built = built;
    else
        link->backend->release_program(&built);
    return status;
}

static bool load_binary(const kiln_link *link, kiln_program *program, const kiln_recipe *from)
{
    kiln_cache_entry *entry = kiln_cache_load(&link->cache, program->key);
    const bool loaded = entry && build(link, program, from, entry) == KILN_OK;
    free(entry);
    return loaded;
}

static void store_binary(const kiln_link *link, const kiln_program *program)
{
    if (!link->cache.store.store) return;
    kiln_cache_entry *entry = link->backend->export_program(&program->built);
    if (!entry) return;
    entry->key = program->key;
    kiln_cache_store(&link->cache, entry);
    free(entry);
}

static kiln_status load(const kiln_link *link, kiln_program *program, const kiln_recipe *from)
{
    if (program->refusal) return kiln_fail(KILN_ERR_BUILD, "%s", program->refusal);
    if (program->built.handle || load_binary(link, program, from)) return KILN_OK;
    const kiln_status status = build(link, program, from, NULL);
    if (status == KILN_OK) store_binary(link, program);
    if (status == KILN_ERR_BUILD) {
        const size_t size = strlen(kiln_error_message()) + 1;
        program->refusal = malloc(size);
        if (program->refusal) memcpy(program->refusal, kiln_error_message(), size);
    }
    return status;
}

bool kiln_program_find(kiln_link *link, const kiln_recipe *from, kiln_program **out)
{
    const uint64_t key = key_of(link, from);
    kiln_lock_take(&link->lock);
    kiln_program *program = link->programs;
    while (program && program->key != key) program = program->next;
    kiln_program *added = program ? NULL : calloc(1, sizeof *added);
    if (added) {
        kiln_lock_init(&added->lock);
        added->key = key;
        added->next = link->programs;
        link->programs = program = added;
    }
    kiln_lock_give(&link->lock);
    *out = program;
    return added != NULL;
}

kiln_status kiln_program_build(const kiln_link *link, kiln_program *program,
                               const kiln_recipe *from)
{
    kiln_lock_take(&program->lock);
    const kiln_status status = load(link, program, from);
    kiln_lock_give(&program->lock);
    return status;
}

kiln_status kiln_program_kernel(const kiln_link *link, kiln_program *program, kiln_command *command)
{
    kiln_lock_take(&program->lock);
    command->kernel = program->built.spare;
    program->built.spare = NULL;
    const kiln_status status =
        command->kernel ? KILN_OK : link->backend->create_kernel(&program->built, command);
    kiln_lock_give(&program->lock);
    return status;
}

void kiln_destroy_programs(kiln_link *link)
{
    while (link->programs) {
        kiln_program *program = link->programs;
        link->programs = program->next;
        link->backend->release_program(&program->built);
        kiln_lock_destroy(&program->lock);
        free(program->refusal);
        free(program);
    }
}
