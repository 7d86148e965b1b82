/* The keys by which a declaration gives the sizes of axes. */
#include "spec/spec.h"

const char *const arg_axis_keys[6] = {"length", "channels", "width", "height", "depth", "batch"};

int arg_named_axis(const arg *a, const char *name)
{
    enum { LACKED = -KILN_MAX_RANK - 1 };
    if (a->kind == KILN_KIND_BUFFER) return strcmp(name, "length") ? 0 : -1;
    if (!strcmp(name, "width")) return -2;
    if (!strcmp(name, "height")) return -3;
    if (a->kind == KILN_KIND_TEXTURE) return strcmp(name, "depth") ? 0 : -1;
    if (!strcmp(name, "channels")) return -1;
    if (!strcmp(name, "depth")) return a->axes == AXES_BDHWC ? -4 : LACKED;
    if (strcmp(name, "batch") != 0) return 0;
    return a->axes == AXES_BDHWC ? -5 : a->axes == AXES_BHWC ? -4 : LACKED;
}

const char *arg_axis_key(const arg *a, int axis)
{
    for (size_t i = 0; i < COUNT_OF(arg_axis_keys); i++)
        if (node_get(a->keys, arg_axis_keys[i]) && arg_named_axis(a, arg_axis_keys[i]) == axis)
            return a->kind == KILN_KIND_TEXTURE && axis == -1 ? NULL : arg_axis_keys[i];
    return NULL;
}

const node *arg_written_size(const arg *a, int axis)
{
    const node *shape = node_get(a->keys, "shape");
    const char *key = arg_axis_key(a, axis);
    if (key) return node_get(a->keys, key);
    if (node_count(shape) < (size_t)-axis) return NULL;
    const node *size = node_item(shape, node_count(shape) - (size_t)-axis);
    return node_is_null(size) ? NULL : size;
}
