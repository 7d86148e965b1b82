/* Loads the declarations of arguments and scratch objects. */
#include "base/bounds.h"
#include "spec/spec.h"

#include <stdlib.h>

#define OBJECT_KEYS "type doc access of like const optional when data restrict "

const name_set names_axes = {"axes", (const char *const[]){"bhwc", "hwc", "bdhwc"}, NULL, 3};
static const name_set accesses = {
    "access", (const char *const[]){NULL, "read", "write", "read_write"}, NULL, 4};
static const name_set spaces = {"space", (const char *const[]){"global", "constant", "local"}, NULL,
                                3};

int arg_find(const arg_list *args, const char *name)
{
    for (size_t i = 0; i < args->count; i++)
        if (names_equal(args->items[i].name, name)) return (int)i;
    return -1;
}

const char *arg_hint(arena *pool, const arg_list *args, const char *wrong)
{
    hint meant = {.pool = pool, .wrong = wrong};
    for (size_t i = 0; i < args->count; i++) hint_offer(&meant, args->items[i].name);
    return hint_text(&meant);
}

const char *arg_type_name(arena *pool, const arg *a)
{
    if (a->kind != KILN_KIND_SCALAR) return a->object ? a->object : names_kinds.names[a->kind];
    const char *item = names_types.names[type_stored(a->types[0], KILN_PRECISION_F32)];
    if (a->lanes == 1) return item;
    return node_get(a->keys, "length") ? arena_format(pool, "%ss", item)
                                       : arena_format(pool, "%s%d", item, a->lanes);
}

static const char *allowed_keys(arena *pool, const arg *a, const object_type *object)
{
    static const char *const by_kind[KILN_KIND_END] = {
        [KILN_KIND_BUFFER] = OBJECT_KEYS "length ",
        [KILN_KIND_TENSOR] =
            OBJECT_KEYS "rank shape batch depth height width channels axes storage "
                        "valid broadcast encoding ",
        [KILN_KIND_TEXTURE] = OBJECT_KEYS "width height depth ",
        [KILN_KIND_CUSTOM] = "type doc access "};
    return object ? arena_format(pool, "%s%s", by_kind[a->kind], object->keys) : "type doc default";
}

/* A name such as float3. False if it is none. */
static bool read_vector(arena *pool, const char *name, arg *a)
{
    static const uint8_t types[] = {KILN_F32, KILN_I32, KILN_U32}, widths[] = {2, 3, 4, 8, 16};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (size_t j = 0; j < COUNT_OF(widths); j++) {
            if (strcmp(name, arena_format(pool, "%s%d", names_types.names[types[i]], widths[j])) !=
                0)
                continue;
            a->types[a->type_count++] = types[i];
            a->lanes = widths[j];
            return true;
        }
    }
    return false;
}

static bool load_floats(sources *all, const node *type, arg *a)
{
    const node *written = node_get(a->keys, "length");
    int64_t length = 0;
    if (!written || !node_as_integer(written, &length) || length < 2 || length > LIMIT_VECTOR_ITEMS)
        return fault(all, written ? written->at : type->at, "floats need a 'length' from 2 to %d",
                     LIMIT_VECTOR_ITEMS);
    a->types[a->type_count++] = KILN_F32;
    a->lanes = (uint8_t)length;
    return node_check_keys(all, a->keys, "type doc default length");
}

static bool load_kind(const registry *specs, const node *type, arg *a)
{
    sources *all = specs->all;
    if (!node_expect(all, type, NODE_SCALAR, "'type'")) return false;
    const char *name = type->value.text;
    const object_type *object = NULL;
    for (size_t i = 0; i < specs->known->objects.count; i++)
        if (!strcmp(specs->known->objects.items[i].name, name))
            object = &specs->known->objects.items[i];
    if (object) {
        a->kind = object->kind;
        a->object = object->name;
        a->storage = object->storage;
        a->channel_multiple = object->channel_multiple;
    } else if (!strcmp(name, "ints")) {
        a->kind = KILN_KIND_INTS;
    } else if (names_find(&names_types, name) > 0) {
        a->types[a->type_count++] = (uint8_t)names_find(&names_types, name);
    } else if (!strcmp(name, "floats")) {
        return load_floats(all, type, a);
    } else if (!read_vector(all->pool, name, a)) {
        hint meant = {.pool = all->pool, .wrong = name};
        for (int i = 0; i < names_types.count; i++) hint_offer(&meant, names_types.names[i]);
        for (size_t i = 0; i < specs->known->objects.count; i++)
            hint_offer(&meant, specs->known->objects.items[i].name);
        hint_offer(&meant, "ints");
        hint_offer(&meant, "floats");
        return fault(all, type->at, "unknown type '%s'%s", name, hint_text(&meant));
    }
    node_check_keys(all, a->keys, allowed_keys(all->pool, a, object));
    if (object && object->encoding)
        a->keys = node_with(all->pool, a->keys, "encoding",
                            node_scalar(all->pool, object->encoding, type->at));
    return true;
}

/* One name of an `of` list: a plain, vector or quantised type. -1 if it is none. */
static int element_type(const registry *specs, const char *name, arg *a)
{
    for (size_t i = 0; i < specs->known->quantised.count; i++) {
        if (strcmp(specs->known->quantised.items[i].name, name) != 0) continue;
        a->quantised = &specs->known->quantised.items[i];
        return (int)a->quantised->type;
    }
    const size_t letters = strcspn(name, "0123456789");
    char *end = NULL;
    const long lanes = name[letters] ? strtol(name + letters, &end, 10) : 1;
    if (end &&
        (*end || a->kind != KILN_KIND_BUFFER || lanes < 2 || lanes > 16 || lanes & (lanes - 1)))
        return -1;
    if (end) a->lanes = (uint8_t)lanes;
    const char *scalar = arena_copy(specs->all->pool, name, letters);
    return strcmp(scalar, "FLT") ? names_find(&names_types, scalar) : TYPE_FLT;
}

static void load_types(const registry *specs, const node *of, const arg_list *args, arg *a)
{
    sources *all = specs->all;
    if (!node_count(of)) fault(all, of->at, "'of' needs at least one type");
    for (size_t i = 0; i < node_count(of); i++) {
        const node *name = node_item(of, i);
        if (!node_expect(all, name, NODE_SCALAR, "a type")) return;
        const int type = element_type(specs, name->value.text, a);
        if (type >= 0) {
            if (!memchr(a->types, type, a->type_count)) a->types[a->type_count++] = (uint8_t)type;
            continue;
        }
        if (of == name && (a->same_type_as = arg_find(args, name->value.text)) >= 0) return;
        hint meant = {.pool = all->pool, .wrong = name->value.text};
        for (int t = 0; t < names_types.count; t++) hint_offer(&meant, names_types.names[t]);
        for (size_t q = 0; q < specs->known->quantised.count; q++)
            hint_offer(&meant, specs->known->quantised.items[q].name);
        hint_offer(&meant, "FLT");
        fault(all, name->at, "unknown element type '%s'%s", name->value.text,
              strncmp(name->value.text, "unorm", 5)
                  ? hint_text(&meant)
                  : "; a normalised image is floats with `storage: single_image2d`");
    }
}

static void load_flags(sources *all, arg *a, arg_role role)
{
    const node *access = node_get(a->keys, "access"), *space = node_get(a->keys, "space");
    const int mode = access ? node_member(all, access, &accesses) : 0;
    a->flags = (uint16_t)(mode > 0 ? mode : role == ROLE_SCRATCH ? KILN_ARG_WRITE : KILN_ARG_READ);
    if (role == ROLE_SCRATCH || node_get(a->keys, "data")) a->flags |= KILN_ARG_OWNED;
    if (node_flag(all, a->keys, "const", false)) a->flags |= KILN_ARG_CONST;
    if (node_flag(all, a->keys, "optional", false)) a->flags |= KILN_ARG_OPTIONAL;
    if (node_get(a->keys, "data") && !access) a->flags = KILN_ARG_READ | KILN_ARG_OWNED;
    if (node_get(a->keys, "data") && !(a->flags & KILN_ARG_WRITE)) a->flags |= KILN_ARG_CONST;

    const int where = space ? node_member(all, space, &spaces) : 0;
    if (where == 1) a->flags |= KILN_ARG_CONSTANT_SPACE;
    if (where == 2) a->flags = KILN_ARG_READ | KILN_ARG_WRITE | KILN_ARG_OWNED | KILN_ARG_LOCAL;
    if (where == 2 && !node_get(a->keys, "length") && !node_get(a->keys, "like"))
        fault(all, space->at, "a local buffer needs a 'length'");
    if (role == ROLE_SCRATCH || !(a->flags & KILN_ARG_WRITE)) return;
    if (a->flags & (KILN_ARG_CONST | KILN_ARG_CONSTANT_SPACE))
        fault(all, a->at, "'%s' is constant, so it cannot be written", a->name);
    if (a->flags & KILN_ARG_OPTIONAL)
        fault(all, a->at, "only inputs can be optional; give an output a 'when'");
}

static void load_layout(sources *all, arg *a)
{
    static const uint8_t ranks[] = {[AXES_BHWC] = 4, [AXES_HWC] = 3, [AXES_BDHWC] = 5};
    const node *axes = node_get(a->keys, "axes"), *storage = node_get(a->keys, "storage");
    const int form = axes ? node_member(all, axes, &names_axes) : -1;
    const int fixed = storage ? node_member(all, storage, &names_storages) : -1;
    if (form >= 0) a->axes = (axes_form)form;
    if (fixed >= 0) a->storage = (kiln_storage)fixed;
    a->max_rank = a->kind == KILN_KIND_BUFFER    ? 1
                  : a->kind == KILN_KIND_TEXTURE ? 3
                                                 : ranks[a->axes];
    a->broadcast = node_flag(all, a->keys, "broadcast", false);
}

/* Runs once every name is known, since `like` and `of` may look ahead. */
static void load_element(const registry *specs, const arg_list *args, arg *a)
{
    sources *all = specs->all;
    const node *of = node_get(a->keys, "of"), *like = node_get(a->keys, "like");
    int model = -1;
    if (like && node_expect(all, like, NODE_SCALAR, "'like'")) {
        model = arg_find(args, like->value.text);
        if (model < 0)
            fault(all, like->at, "unknown argument '%s'%s", like->value.text,
                  arg_hint(all->pool, args, like->value.text));
        else if (!arg_has_elements(&args->items[model]) || &args->items[model] == a)
            fault(all, like->at, "'like' must name another tensor, buffer or texture");
    }
    if (model >= 0 && a->kind == KILN_KIND_TENSOR && args->items[model].kind == a->kind &&
        !node_get(a->keys, "axes") && node_get(args->items[model].keys, "axes")) {
        a->axes = args->items[model].axes;
        a->max_rank = args->items[model].max_rank;
    }
    if (of)
        load_types(specs, of, args, a);
    else if (model >= 0)
        a->same_type_as = model;
    else
        a->types[a->type_count++] = TYPE_FLT;
}

static void settle_type(sources *all, const arg_list *args, arg *a)
{
    const arg *root = a;
    for (size_t hops = 0; root->same_type_as >= 0 && hops <= args->count; hops++)
        root = &args->items[root->same_type_as];
    if (root == a && a->same_type_as < 0) return;
    if (root->same_type_as >= 0 || !arg_has_elements(root)) {
        fault(all, a->at, "the type of '%s' must lead to an object with a type of its own",
              a->name);
        return;
    }
    a->same_type_as = (int)(root - args->items);
    memcpy(a->types, root->types, sizeof a->types);
    a->type_count = root->type_count;
    a->quantised = root->quantised;
    if (a->kind == root->kind && !node_get(a->keys, "of")) a->lanes = root->lanes;
}

static void add_quantisation(sources *all, arg_list *args, size_t index)
{
    static const float one = 1;
    static const int32_t zero = 0;
    const arg owner = args->items[index];
    arg scale = {.name = arena_format(all->pool, "%s_scale", owner.name),
                 .doc = arena_format(all->pool, "The real size of one step of %s.", owner.name),
                 .at = owner.at,
                 .types = {KILN_F32},
                 .type_count = 1,
                 .same_type_as = -1,
                 .lanes = 1,
                 .data = &one,
                 .data_type = KILN_F32};
    arg point = scale;
    point.name = arena_format(all->pool, "%s_zero_point", owner.name);
    point.doc = arena_format(all->pool, "The value of %s that stands for zero.", owner.name);
    point.types[0] = point.data_type = KILN_I32;
    point.data = &zero;
    if (owner.quantised->per_channel) {
        scale.kind = KILN_KIND_BUFFER;
        scale.object = "buffer";
        scale.storage = KILN_STORAGE_DENSE;
        scale.flags = KILN_ARG_READ;
        scale.max_rank = 1;
        scale.data = NULL;
    }
    if (arg_find(args, scale.name) < 0) PUSH(all->pool, *args, scale);
    if (owner.quantised->zero_point && arg_find(args, point.name) < 0)
        PUSH(all->pool, *args, point);
}

/* It outlasts every change of the inputs, so its shape is plain numbers. */
static bool load_state(sources *all, arg *a)
{
    const bool is_tensor = a->kind == KILN_KIND_TENSOR;
    if (!is_tensor && a->kind != KILN_KIND_BUFFER)
        return fault(all, a->at, "state is a tensor or a buffer");
    if (!node_check_keys(all, a->keys,
                         is_tensor ? "type doc of shape axes storage" : "type doc of length"))
        return false;
    const node *shape = node_get(a->keys, is_tensor ? "shape" : "length");
    if (!shape || node_count(shape) > (is_tensor ? KILN_MAX_RANK : 1))
        return fault(all, shape ? shape->at : a->at, "the state '%s' needs %s", a->name,
                     is_tensor ? "a 'shape' of at most 5 axes" : "a 'length'");
    a->flags = KILN_ARG_READ | KILN_ARG_WRITE;
    int64_t count = 1;
    for (a->data_rank = 0; (size_t)a->data_rank < node_count(shape); a->data_rank++) {
        const node *written = node_item(shape, (size_t)a->data_rank);
        int64_t *size = &a->data_shape[a->data_rank];
        if (!node_as_integer(written, size) || *size < 1)
            return fault(all, written->at,
                         "state lasts from run to run, so its sizes are plain positive numbers");
        if (!kiln_code_multiply(count, *size, &count) || count > INT32_MAX)
            return fault(all, shape->at, "the state '%s' passes the limit of %d elements", a->name,
                         INT32_MAX);
    }
    return true;
}

static void load_declaration(const registry *specs, const node *value, arg_role role, arg *a)
{
    sources *all = specs->all;
    if (value->kind == NODE_SCALAR && !node_is_null(value))
        value = node_with(all->pool, NULL, "type", value);
    if (role == ROLE_STATE && value->kind == NODE_MAP && !node_get(value, "type"))
        value = node_with(all->pool, value, "type", node_scalar(all->pool, "tensor", value->at));
    const node *type = node_get(value, "type");
    if (!type) {
        fault(all, a->at, "'%s' needs a type, as in {type: float} or {type: tensor}", a->name);
        return;
    }
    a->keys = value;
    a->doc = node_text(all, value, "doc");
    if (!load_kind(specs, type, a)) return;
    if (a->object) load_flags(all, a, role);
    if (arg_has_elements(a)) load_layout(all, a);
    if (role == ROLE_STATE) load_state(all, a);
    if (role == ROLE_SCRATCH && !arg_has_elements(a))
        fault(all, type->at, "scratch must be a tensor, a buffer or a texture");
}

void spec_load_args(registry *specs, const node *written, arg_role role, axes_form axes,
                    arg_list *out)
{
    sources *all = specs->all;
    if (!written || !node_expect(all, written, NODE_MAP, "a set of arguments")) return;
    const size_t first = out->count;
    const int faults = all->fault_count;
    const size_t most = role == ROLE_STATE ? LIMIT_NAMES : LIMIT_ARGUMENTS;
    if (first + written->count > most) {
        fault(all, written->at, "more than the limit of %zu arguments", most);
        return;
    }
    for (size_t i = 0; i < written->count; i++) {
        const node *name = written->keys[i];
        arg a = {
            .name = name->value.text, .at = name->at, .same_type_as = -1, .lanes = 1, .axes = axes};
        if (role == ROLE_ARGUMENT || role == ROLE_SCRATCH) spec_check_name(all, name, "argument");
        if (arg_find(out, a.name) >= 0) fault(all, a.at, "'%s' is already an argument", a.name);
        load_declaration(specs, written->items[i], role, &a);
        PUSH(all->pool, *out, a);
    }
    const size_t end = out->count;
    for (size_t i = first; i < end; i++)
        if (arg_has_elements(&out->items[i])) load_element(specs, out, &out->items[i]);
    for (size_t i = first; i < end; i++) {
        arg *a = &out->items[i];
        if (all->fault_count == faults) settle_type(all, out, a);
        const node *data = node_get(a->keys, a->object ? "data" : "default");
        if (data && (a->type_count || a->kind == KILN_KIND_INTS)) spec_load_data(all, data, a);
        if (data && a->object) spec_check_halves(all, data, a);
        if (a->quantised && role < ROLE_SCRATCH) add_quantisation(all, out, i);
    }
}

void spec_check_names(sources *all, const spec *op, const node *names, const char *what)
{
    if (!names || !node_expect(all, names, NODE_MAP, what)) return;
    if (names->count > LIMIT_NAMES || names->weight > LIMIT_PARAM_NODES) {
        fault(all, names->at, "%s passes the limit of %d names or %d values", what, LIMIT_NAMES,
              LIMIT_PARAM_NODES);
        return;
    }
    for (size_t i = 0; i < names->count; i++) {
        const node *name = names->keys[i];
        if (!text_is_identifier(name->value.text))
            spec_check_name(all, name, what);
        else if (arg_find(&op->args, name->value.text) >= 0)
            fault(all, name->at, "'%s' is already an argument", name->value.text);
    }
}
