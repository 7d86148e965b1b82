/* Loads a pipeline's `dims`, and finds the axes of its inputs that they are. */
#include "spec/spec.h"

const dim_spec *dim_find(const dim_list *dims, const char *name)
{
    for (size_t i = 0; i < dims->count; i++)
        if (!strcmp(dims->items[i].name, name)) return &dims->items[i];
    return NULL;
}

static void add_dim(sources *all, spec *out, dim_spec dim)
{
    if (out->dims.count == KILN_MAX_DIMS)
        fault(all, dim.at, "'%s' passes the limit of %d dims", out->name, KILN_MAX_DIMS);
    else
        PUSH(all->pool, out->dims, dim);
}

static bool read_bound(sources *all, const node *keys, const char *key, int least, int64_t *out)
{
    const node *written = node_get(keys, key);
    return !written || (node_as_integer(written, out) && *out >= least && *out <= INT32_MAX) ||
           fault(all, written->at, "'%s' must be a whole number from %d to %d", key, least,
                 INT32_MAX);
}

static bool load_dim(sources *all, spec *out, const node *name, const node *keys)
{
    dim_spec dim = {.name = name->value.text, .at = name->at, .multiple = 1};
    if (!text_is_identifier(dim.name)) return spec_check_name(all, name, "dim");
    if (keys->kind == NODE_MAP && !node_check_keys(all, keys, "min max multiple doc")) return false;
    if (!node_get(keys, "max"))
        return fault(all, dim.at, "the dim '%s' needs a 'max', as in {max: 512}", dim.name);
    if (!read_bound(all, keys, "multiple", 1, &dim.multiple)) return false;
    dim.min = dim.multiple;
    if (!read_bound(all, keys, "min", 0, &dim.min) || !read_bound(all, keys, "max", 1, &dim.max))
        return false;
    if (dim.min % dim.multiple || dim.max % dim.multiple)
        return fault(all, dim.at, "the 'min' and 'max' of '%s' must be multiples of %lld", dim.name,
                     (long long)dim.multiple);
    if (dim.min > dim.max)
        return fault(all, dim.at, "the dim '%s' has a 'min' of %lld, above its 'max' of %lld",
                     dim.name, (long long)dim.min, (long long)dim.max);
    add_dim(all, out, dim);
    return true;
}

void spec_load_dims(sources *all, spec *out)
{
    const node *written = node_get(out->keys, "dims");
    if (!written || !node_expect(all, written, NODE_MAP, "'dims'")) return;
    for (size_t i = 0; i < written->count; i++)
        load_dim(all, out, written->keys[i], written->items[i]);
}

static bool is_name(const node *size, const char *name)
{
    return size && size->kind == NODE_SCALAR && !strcmp(size->value.text, name);
}

/* Says of `a` what `model` says of that axis, but with this size. False if it cannot be said. */
static bool write_size(arena *pool, arg *a, const arg *model, int axis, const node *size)
{
    const char *key = arg_axis_key(model, axis);
    const node *own = node_get(a->keys, "shape"),
               *shape = own ? own : node_get(model->keys, "shape");
    if (a->kind != model->kind || node_get(a->keys, "like")) return false;
    if (key && arg_named_axis(a, key) == axis) {
        a->keys = node_with(pool, a->keys, key, size);
        return true;
    }
    if (!shape || shape->kind != NODE_LIST || shape->count < (size_t)-axis) return false;
    node *made = arena_copy(pool, shape, sizeof *shape);
    made->items = NEW(pool, const node *, shape->count);
    for (size_t i = 0; i < shape->count; i++)
        made->items[i] = own ? own->items[i] : node_scalar(pool, "", size->at);
    made->items[shape->count - (size_t)-axis] = size;
    a->keys = node_with(pool, a->keys, "shape", made);
    return true;
}

/* The outer pipeline's input that a step passes as it is, or NULL. */
static arg *passed_input(spec *out, const node *with, const char *name)
{
    const node *given = node_get(with, name);
    const int index =
        given && given->kind == NODE_SCALAR ? arg_find(&out->args, given->value.text) : -1;
    return index < 0 || out->args.items[index].flags & KILN_ARG_OWNED ? NULL
                                                                      : &out->args.items[index];
}

/* An axis that is an inner pipeline's dim, and the outer one's input that has it. */
typedef struct passed_axis {
    const arg *inner;
    arg *outer;
    int axis;
} passed_axis;

static const char *free_name(arena *pool, const spec *out, const char *stem)
{
    const char *name = stem;
    for (int n = 2;; n++) {
        const dim_spec *taken = dim_find(&out->dims, name);
        bool used = false;
        for (size_t i = 0; taken && i < out->args.count; i++)
            for (int axis = -KILN_MAX_RANK; axis < 0; axis++)
                used |= is_name(arg_written_size(&out->args.items[i], axis), name);
        if (!used && arg_find(&out->args, name) < 0) return name;
        name = arena_format(pool, "%s_%d", stem, n);
    }
}

/* The axes that the outer pipeline leaves open get the size of one that it states, or a new dim. */
static void inherit_axes(sources *all, spec *out, const spec *inner, const node *with, dim_spec dim)
{
    LIST(passed_axis) open = {0};
    const node *size = NULL;
    for (const arg *a = inner->args.items; a < inner->args.items + inner->args.count; a++) {
        arg *outer = passed_input(out, with, a->name);
        for (int axis = -KILN_MAX_RANK; outer && axis < 0; axis++) {
            if (!is_name(arg_written_size(a, axis), dim.name)) continue;
            if (arg_written_size(outer, axis))
                size = arg_written_size(outer, axis);
            else
                PUSH(all->pool, open, (passed_axis){a, outer, axis});
        }
    }
    bool is_used = is_name(size, dim.name);
    const bool is_new = !size;
    if (is_new)
        size = node_scalar(all->pool, dim.name = free_name(all->pool, out, dim.name), dim.at);
    for (const passed_axis *each = open.items; each && each < open.items + open.count; each++)
        is_used |= write_size(all->pool, each->outer, each->inner, each->axis, size) && is_new &&
                   !(each->outer->flags & KILN_ARG_OPTIONAL);
    if (is_used && !dim_find(&out->dims, dim.name) && arg_find(&out->args, dim.name) < 0)
        add_dim(all, out, dim);
}

void spec_inherit_dims(sources *all, spec *out, const spec *inner, const node *with)
{
    for (size_t i = 0; i < inner->dims.count; i++) {
        dim_spec dim = inner->dims.items[i];
        const arg *scalar = dim.axis ? NULL : passed_input(out, with, dim.input);
        inherit_axes(all, out, inner, with, dim);
        if (!scalar || scalar->object || dim_find(&out->dims, scalar->name)) continue;
        dim.name = scalar->name;
        add_dim(all, out, dim);
    }
}

static bool place_dim(sources *all, const arg_list *inputs, dim_spec *dim)
{
    const int namesake = arg_find(inputs, dim->name);
    if (namesake >= 0) {
        const arg *a = &inputs->items[namesake];
        dim->input = a->name;
        dim->axis = 0;
        return (a->kind == KILN_KIND_SCALAR && a->lanes == 1 && a->types[0] == KILN_I32) ||
               fault(all, dim->at, "'%s' is already an input, and only an int can be a dim too",
                     dim->name);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        dim->input = inputs->items[i].name;
        if (inputs->items[i].flags & (KILN_ARG_OPTIONAL | KILN_ARG_OWNED)) continue;
        for (dim->axis = -KILN_MAX_RANK; dim->axis < 0; dim->axis++)
            if (is_name(arg_written_size(&inputs->items[i], dim->axis), dim->name)) return true;
    }
    return fault(all, dim->at,
                 "nothing gives the dim '%s'; make it an axis of an input that is not optional, as "
                 "in 'shape: [%s, 8]'",
                 dim->name, dim->name);
}

/* A misspelt dim is reported where it is misspelt, before its absence is. */
static bool check_size_name(sources *all, const spec *in, const node *size)
{
    if (!size || size->kind != NODE_SCALAR) return true;
    const char *name = size->value.text;
    if (!text_is_identifier(name) || dim_find(&in->dims, name) || arg_find(&in->args, name) >= 0)
        return true;
    hint meant = {.pool = all->pool, .wrong = name};
    for (size_t i = 0; i < in->dims.count; i++) hint_offer(&meant, in->dims.items[i].name);
    return fault(all, size->at, "no dim or input is named '%s'%s", name, hint_text(&meant));
}

void spec_place_dims(sources *all, spec *out)
{
    for (size_t i = 0; out->dims.count && i < out->args.count; i++)
        for (int axis = -KILN_MAX_RANK; axis < 0; axis++)
            if (!check_size_name(all, out, arg_written_size(&out->args.items[i], axis))) return;
    for (size_t i = 0; i < out->dims.count; i++) place_dim(all, &out->args, &out->dims.items[i]);
}
