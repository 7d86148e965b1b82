/* Cache callbacks that keep each entry as a file, in a folder that processes may share. */
#ifndef KILN_CACHE_FOLDER_H
#define KILN_CACHE_FOLDER_H

#include <stddef.h>
#include <stdint.h>

/* An entry's name is 16 hexadecimal digits and this. No other file is ever removed. */
#define KILN_ENTRY_SUFFIX ".kiln"
#define KILN_ENTRY_NAME_LENGTH 21

/* Touches no file. Release the result with free. NULL if out of memory. */
struct kiln_cache_folder *kiln_folder_create(const char *path, uint64_t limit);
size_t kiln_folder_load(void *user, const char *key, void *data, size_t capacity);
void kiln_folder_store(void *user, const char *key, const void *data, size_t size);

#endif
