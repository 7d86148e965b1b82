#include "base/source.h"

#include "base/bounds.h"
#include "base/builtin.h"
#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static source *add(sources *all, const char *path, const char *bytes, size_t size)
{
    source *file = NEW(all->pool, source, 1);
    char *clean = arena_alloc(all->pool, size + 1);
    PUSH(all->pool, file->line_starts, 0);
    for (size_t i = strncmp(bytes, "\xef\xbb\xbf", 3) ? 0 : 3; i < size; i++) {
        if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
        clean[file->size++] = (char)(bytes[i] == '\r' ? '\n' : bytes[i]);
        if (clean[file->size - 1] == '\n') PUSH(all->pool, file->line_starts, (uint32_t)file->size);
    }
    const source *last = all->files.count ? all->files.items[all->files.count - 1] : NULL;
    file->base = last ? last->base + (origin)last->size + 1 : 1;
    file->path = file->label = arena_format(all->pool, "%s", path);
    file->text = clean;
    PUSH(all->pool, all->files, file);
    all->by_path.pool = all->pool;
    map_put_name(&all->by_path, path, file);
    return file;
}

const source *source_read(sources *all, const char *path, const char *label, origin at)
{
    source *file = map_get_name(&all->by_path, path);
    if (file) return file;
    arena raw = {0};
    size_t size = 0;
    const char *bytes = file_read(&raw, path, LIMIT_FILE_BYTES, &size);
    if (!bytes && errno == EFBIG)
        fault(all, at, "'%s' is larger than the limit of %d MiB", path, LIMIT_FILE_BYTES >> 20);
    else if (!bytes)
        fault(all, at, "cannot read '%s': %s", path, strerror(errno));
    else if (strlen(bytes) != size)
        fault(all, at, "'%s' holds zero bytes, as UTF-16 does; save it as UTF-8 text", path);
    else
        file = add(all, path, bytes, size);
    arena_free(&raw);
    if (!file) return NULL;
    file->label = arena_format(all->pool, "%s", label);
    source_depend(all, path);
    return file;
}

const source *source_text(sources *all, const char *name, const char *text)
{
    return add(all, name, text, strlen(text));
}

const source *source_builtin(sources *all, const char *path)
{
    char shown[256];
    snprintf(shown, sizeof shown, "<kiln>/%s", path);
    source *file = map_get_name(&all->by_path, shown);
    for (size_t i = 0; !file && i < builtin_file_count; i++) {
        if (strcmp(builtin_files[i].path, path) != 0) continue;
        file = add(all, shown, builtin_files[i].text, builtin_files[i].size);
        file->label = builtin_files[i].path;
        file->builtin = true;
    }
    return file;
}

void source_depend(sources *all, const char *path)
{
    PUSH(all->pool, all->dependencies, arena_format(all->pool, "%s", path));
}

const source *source_at(const sources *all, origin at)
{
    if (!at) return NULL;
    size_t low = 0, high = all->files.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(all->files.items[middle]->base <= at ? &low : &high) = middle;
    }
    return all->files.items[low];
}

size_t source_line(const source *file, origin at)
{
    size_t low = 0, high = file->line_starts.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(file->base + file->line_starts.items[middle] <= at ? &low : &high) = middle;
    }
    return low + 1;
}

snippet source_snippet(arena *pool, const source *file)
{
    origin *origins = NEW(pool, origin, file->size + 1);
    for (size_t i = 0; i <= file->size; i++) origins[i] = file->base + (origin)i;
    return (snippet){file->text, file->size, origins, file->base};
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static void print_at(const sources *all, origin at, const char *severity, const char *message)
{
    enum { SHOWN = 160 }; /* Bytes of a long line, on each side of the caret. */
    const source *file = source_at(all, at);
    if (!file) {
        fprintf(stderr, "kiln: %s: %s\n", severity, message);
        return;
    }
    const size_t line = source_line(file, at);
    const char *start = file->text + file->line_starts.items[line - 1];
    const char *caret = file->text + (at - file->base);
    size_t column = 1;
    for (const char *c = start; c < caret; c++) column += starts_character(*c);
    fprintf(stderr, "%s:%zu:%zu: %s: %s\n", file->path, line, column, severity, message);

    if (caret - start > SHOWN) start = caret - SHOWN;
    while (start < caret && !starts_character(*start)) start++;
    const char *end = caret;
    while (*end && *end != '\n' && (end - caret < SHOWN || !starts_character(*end))) end++;
    fprintf(stderr, "%.*s\n", (int)(end - start), start);
    for (const char *c = start; c < caret; c++)
        if (starts_character(*c)) fputc(*c == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

bool fault(sources *all, origin at, const char *format, ...)
{
    if (all->muted) return false;
    if (++all->fault_count > 1 && all->reported.count >= LIMIT_FAULTS) return false;
    va_list values;
    va_start(values, format);
    char *message = arena_vformat(all->pool, format, values);
    va_end(values);

    const char *key = arena_format(all->pool, "%u %u %s", at, all->note_at, message);
    if (map_get_name(&all->reported, key)) return false;
    all->reported.pool = all->pool;
    map_put_name(&all->reported, key, message);
    print_at(all, at, "error", message);
    if (all->note && all->note_at != at) print_at(all, all->note_at, "note", all->note);
    if (all->reported.count == LIMIT_FAULTS) print_at(all, 0, "note", "too many faults; stopping");
    return false;
}

void warning(sources *all, origin at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = arena_vformat(all->pool, format, values);
    va_end(values);

    const char *key = arena_format(all->pool, "%u %s", at, message);
    if (map_get_name(&all->warned, key)) return;
    all->warned.pool = all->pool;
    map_put_name(&all->warned, key, message);
    print_at(all, at, "warning", message);
}

void notice(sources *all, origin at, const char *message)
{
    if (map_get_name(&all->warned, message)) return;
    all->warned.pool = all->pool;
    map_put_name(&all->warned, message, all);
    print_at(all, at, "note", message);
}
