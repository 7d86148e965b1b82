/* Reading and writing files and folders. A call that fails leaves its cause in errno. */
#ifndef KILN_BASE_FILES_H
#define KILN_BASE_FILES_H

#include "base/arena.h"

typedef LIST(const char *) string_list;

/* The bytes, with a zero after them. NULL on failure: EFBIG if there are more than `limit`. */
char *file_read(arena *pool, const char *path, size_t limit, size_t *size);
/* Writes in place, and removes a regular file if that fails. Rename it for an atomic change. */
bool file_write(const char *path, const void *bytes, size_t size);
bool file_exists(const char *path);
/* No folder, device or pipe. Links are followed. */
bool file_is_regular(const char *path);
/* Whether it is a regular file, and no link, whose text starts so, after any byte order mark. */
bool file_starts_with(const char *path, const char *start);
/* The same for the text after its first line. */
bool file_goes_on_with(const char *path, const char *start);

/* Makes the folder and those above it. */
bool folder_make(const char *path);
/* The names in a folder that end in `suffix`, sorted bytewise. None if it cannot be read. */
string_list folder_list(arena *pool, const char *path, const char *suffix);

/* `name` itself if it is absolute. */
const char *path_join(arena *pool, const char *folder, const char *name);
/* "" for a bare name. */
const char *path_folder(arena *pool, const char *path);
const char *path_name(const char *path);
bool path_ends_with(const char *path, const char *suffix);
/* Absolute, with its links followed, whether or not the file exists yet. */
const char *path_resolve(arena *pool, const char *path);
/* The same, but the file keeps its own name even if it is a link. */
const char *path_resolve_folder(arena *pool, const char *path);
/* The way from a folder to a file, as path_resolve_folder gives it. Absolute if they have only the
 * root in common. */
const char *path_from(arena *pool, const char *folder, const char *file);
/* Whether both name one file, which need not exist yet. */
bool path_same(const char *a, const char *b);
bool path_among(const char *path, const char *const *others, size_t count);
/* What is in the way of a new file: the path itself, or a file where it needs a folder. Or NULL. */
const char *path_obstacle(arena *pool, const char *path);

#endif
