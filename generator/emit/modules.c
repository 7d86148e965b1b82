#include "emit/modules.h"

modules modules_open(library *lib, const char *stem, text *tables)
{
    const char *path = arena_format(lib->pool, MODULES_FOLDER "/%s.h", stem);
    text_format(tables, "\n#include \"%s\"\n", path);
    library_add_file(lib, path, NULL, NULL);
    return (modules){lib->files.items[lib->files.count - 1], .arrays = {.pool = lib->pool},
                     .names = {.pool = lib->pool}};
}

static void put_array(text *out, const char *name, kiln_spirv module)
{
    text_format(out, "static const uint32_t %s[] = {", name);
    for (size_t i = 0; i < module.word_count; i++)
        text_format(out, "%s%u%s,", i % 24 ? "" : "\n", module.words[i],
                    module.words[i] >> 31 ? "u" : "");
    text_put(out, "};\n");
}

const char *modules_add(modules *all, const kiln_source *source, kiln_spirv module)
{
    arena *pool = all->arrays.pool;
    char *name = arena_format(pool, "kiln_words%zu", all->count++);
    for (size_t i = 0; i < source->piece_count; i++)
        all->hash = kiln_hash(all->hash, source->pieces[i], strlen(source->pieces[i]));
    const char *same = map_get(&all->names, &module.words, sizeof module.words);
    if (same) {
        text_format(&all->arrays, "#define %s %s\n", name, same);
    } else {
        put_array(&all->arrays, name, module);
        map_put(&all->names, &module.words, sizeof module.words, name);
    }
    return arena_format(pool, "{%s, sizeof %s / 4}", name, name);
}

void modules_close(const library *lib, modules *all)
{
    output_file *file = all->file;
    if (!file) return;
    file->stamp = arena_format(lib->pool, " * Compiled from shaders whose hash is %016llx.",
                               (unsigned long long)all->hash);
    text_format(&file->contents, "%s\n%s To read those, see vulkan/.\n */\n", library_mark(lib),
                file->stamp);
    text_put(&file->contents, text_string(&all->arrays));
}
