#include "programs/kiln-run/files.h"

#include "arrays/npy.h"
#include "base/files.h"
#include "base/report.h"
#include "programs/kiln-run/picture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot(const char *verb, const char *path)
{
    return REPORT_FAILURE("cannot %s %s: %s", verb, path, strerror(errno));
}

static bool map_descriptor(int descriptor, const char *path, mapped_file *out)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0) return cannot("read", path);
    if (!S_ISREG(info.st_mode)) return REPORT_FAILURE("%s is not a regular file", path);
    if (info.st_size == 0) return REPORT_FAILURE("%s is empty", path);
    void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) return cannot("read", path);
    *out = (mapped_file){data, (size_t)info.st_size};
    return true;
}

bool file_map(const char *path, mapped_file *out)
{
    *out = (mapped_file){0};
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0) return cannot("read", path);
    const bool ok = map_descriptor(descriptor, path, out);
    close(descriptor);
    return ok;
}

void file_unmap(mapped_file *file)
{
    if (file->data) munmap(file->data, file->size);
    *file = (mapped_file){0};
}

bool file_read_array(const char *path, array *out)
{
    *out = (array){0};
    mapped_file file;
    if (!file_map(path, &file)) return false;
    const bool is_npy = npy_matches(file.data, file.size);
    const bool ok = (is_npy ? npy_read : picture_read)(file.data, file.size, path, out);
    file_unmap(&file);
    return ok;
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_temporary(draft *d, mode_t mode)
{
    static const char ending[] = ".XXXXXX";
    const size_t size = strlen(d->target) + sizeof ending;
    char *name = malloc(size);
    if (!name) return NULL;
    snprintf(name, size, "%s%s", d->target, ending);
    const int descriptor = mkstemp(name);
    if (descriptor < 0) {
        free(name);
        return NULL;
    }
    d->temporary = name;
    fchmod(descriptor, mode);
    return fdopen(descriptor, "wb");
}

bool draft_open(const char *path, draft *out)
{
    *out = (draft){.path = path};
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    arena pool = {0};
    if (exists && !S_ISREG(info.st_mode))
        out->stream = fopen(path, "wb");
    else if ((out->target = strdup(path_resolve(&pool, path))))
        out->stream = open_temporary(out, exists ? info.st_mode & 0777 : new_file_mode());
    const bool ok = out->stream || cannot("write", path);
    arena_free(&pool);
    return ok;
}

bool draft_close(draft *d)
{
    const bool failed = ferror(d->stream);
    const bool closed = fclose(d->stream) == 0;
    d->stream = NULL;
    return (closed && !failed) || cannot("write", d->path);
}

bool draft_commit(draft *d)
{
    if (d->temporary && rename(d->temporary, d->target) != 0) return cannot("write", d->path);
    free(d->temporary);
    d->temporary = NULL;
    return true;
}

void draft_free(draft *d)
{
    if (d->stream) fclose(d->stream);
    if (d->temporary) remove(d->temporary);
    free(d->temporary);
    free(d->target);
    *d = (draft){0};
}

bool file_check_format(const char *path)
{
    static const char *const others[] = {
        "apng", "avif", "dds",  "dib",  "dng", "exr",  "gif",         "hdr", "heic", "heif", "ico",
        "j2k",  "jfif", "jp2",  "jpe",  "jxl", "ktx",  "ktx2",        "pam", "pbm",  "pdf",  "pfm",
        "pgm",  "pic",  "pnm",  "ppm",  "psd", "qoi",  "svg",         "tif", "tiff", "webp", "csv",
        "tsv",  "txt",  "json", "yaml", "yml", "npz",  "gz",          "zip", "h5",   "hdf5", "mat",
        "onnx", "pb",   "pkl",  "pt",   "pth", "gguf", "safetensors", "wav", "mp4"};
    const char *dot = strrchr(path_name(path), '.');
    for (size_t i = 0; dot && i < COUNT_OF(others); i++)
        if (strcasecmp(dot + 1, others[i]) == 0)
            return REPORT_FAILURE("%s: cannot write the format %s; use .npy%s", path, dot,
                                  picture_supported ? ", .png, .jpg, .bmp or .tga" : "");
    return picture_supported || !picture_named(path) ||
           REPORT_FAILURE("%s: pictures need a build with stb; use .npy", path);
}

bool draft_array(const char *path, const array *a, draft *out)
{
    if (!draft_open(path, out)) return false;
    if (picture_named(path)) return picture_write(a, path, out->stream) && draft_close(out);
    npy_write(a, out->stream);
    return draft_close(out);
}
