#include "programs/kiln-run/assign.h"

#include "base/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef bool assigner(const kiln_arg *arg, job_value *value, const char *text);

static bool is_named(const kiln_arg *arg)
{
    return !(arg->flags & KILN_ARG_OWNED) && arg->kind != KILN_KIND_WEIGHTS;
}

bool arg_is_object(const kiln_arg *arg)
{
    return is_named(arg) && arg->kind != KILN_KIND_SCALAR && arg->kind != KILN_KIND_INTS;
}

int arg_number_type(const kiln_arg *arg)
{
    return arg->kind == KILN_KIND_INTS ? KILN_I32 : arg->type == KILN_F16 ? KILN_F32 : arg->type;
}

static bool given_twice(const kiln_arg *arg)
{
    return REPORT_FAILURE("%s is given twice", arg->name);
}

static bool assign_input(const kiln_arg *arg, job_value *value, const char *path)
{
    if (value->host.data) return given_twice(arg);
    if (arg_is_object(arg) && arg->kind != KILN_KIND_CUSTOM && !(arg->flags & KILN_ARG_READ))
        return REPORT_FAILURE("%s is an output; use --out %s=FILE", arg->name, arg->name);
    value->input = path;
    return file_read_array(path, &value->host);
}

static bool assign_output(const kiln_arg *arg, job_value *value, const char *path)
{
    if (value->output) return given_twice(arg);
    if (!arg_is_object(arg) || !(arg->flags & KILN_ARG_WRITE))
        return REPORT_FAILURE("%s is not an output", arg->name);
    value->output = path;
    return true;
}

static bool read_numbers(const kiln_arg *arg, job_value *value, const char *text)
{
    if (value->host.data) return given_twice(arg);
    const bool is_list = arg->kind == KILN_KIND_INTS || kiln_arg_is_vector(arg);
    size_t length = strlen(text);
    if (is_list && text[0] == '[' && text[length - 1] == ']') text++, length -= 2;

    array_shape shape = {1, {!is_list || length}};
    for (size_t i = 0; is_list && i < length; i++) shape.sizes[0] += text[i] == ',';
    if (!array_alloc(&value->host, arg_number_type(arg), &shape, arg->name)) return false;
    for (size_t i = 0; i < value->host.count; i++) {
        const size_t item = i + 1 < value->host.count ? strcspn(text, ",") : length;
        if (!array_parse(&value->host, i, text, item, arg->name)) return false;
        text += item + 1;
        length -= item + 1;
    }
    return true;
}

static bool read_shape(const char *text, array_shape *shape)
{
    *shape = (array_shape){0};
    if (strcmp(text, "()") == 0) return true;
    for (;;) {
        if (shape->rank == KILN_MAX_RANK || *text < '0' || *text > '9') return false;
        char *end;
        errno = 0;
        shape->sizes[shape->rank++] = strtoll(text, &end, 10);
        if (errno || (*end != 'x' && *end != ',')) return !errno && !*end;
        text = end + 1;
    }
}

static bool assign_setting(const kiln_arg *arg, job_value *value, const char *text)
{
    if (!arg_is_object(arg)) return read_numbers(arg, value, text);
    if (*text >= 'a' && *text <= 'z') {
        if (value->type) return given_twice(arg);
        const int type = options_pick(&names_types, text, strlen(text));
        if (type >= 0) value->type = (kiln_type)type;
        return type >= 0;
    }
    if (value->has_shape) return given_twice(arg);
    value->has_shape = read_shape(text, &value->shape);
    return value->has_shape ||
           REPORT_FAILURE("%s: '%s' is neither a type nor a shape of up to %d axes, such as 2x3",
                          arg->name, text, KILN_MAX_RANK);
}

/* Both a name and a path may hold '=', so the longest name that fits is taken. */
static size_t name_length(const name_set *names, const char *word)
{
    size_t longest = strcspn(word, "=");
    for (int i = 0; i < names->count; i++) {
        const size_t length = names->names[i] ? strlen(names->names[i]) : 0;
        if (length > longest && strncmp(word, names->names[i], length) == 0 && word[length] == '=')
            longest = length;
    }
    return longest;
}

static bool assign_all(job *j, const name_set *names, size_t run, const text_list *words,
                       assigner *assign)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const size_t length = name_length(names, word);
        int arg = options_pick(names, word, length);
        /* A pipeline's output may have the name of an input, which comes before it. */
        for (int later = arg + 1; arg >= 0 && later < names->count; later++)
            if (assign == assign_output && names->names[later] &&
                strcmp(names->names[later], names->names[arg]) == 0)
                arg = later;
        if (arg < 0) return false;
        job_value *value = &j->values[arg];
        if (value->given_in > run + 1) continue;
        if (assign != assign_output) value->given_in = run + 1;
        if (!assign(&j->table->args[arg], value, word + length + 1)) return false;
    }
    return true;
}

static bool check_outputs_differ(const job *j)
{
    for (size_t a = 0; a < j->table->arg_count; a++) {
        const char *path = j->values[a].output;
        for (size_t b = 0; path && b < a; b++)
            if (j->values[b].output && path_same(j->values[b].output, path))
                return REPORT_FAILURE(
                    "%s and %s would both be written to %s; give each its own file",
                    j->table->args[b].name, j->table->args[a].name, path);
        for (size_t b = 0; path && b < j->results.count; b++)
            if (path_same(j->results.items[b].path, path))
                return REPORT_FAILURE("an earlier run writes %s too; give each its own file", path);
    }
    return true;
}

bool assign_values(job *j)
{
    const size_t count = j->table->arg_count;
    const char **names = calloc(count + 1, sizeof *names);
    if (!names) return REPORT_FAILURE("out of memory");
    for (size_t i = 0; i < count; i++)
        if (is_named(&j->table->args[i])) names[i] = j->table->args[i].name;

    const name_set arguments = {"argument", names, .count = (int)count};
    const text_list outputs = job_run_of(j->request, j->run).outputs;
    bool ok = assign_all(j, &arguments, j->run, &outputs, assign_output);
    for (size_t number = j->run + 1; ok && number--;) {
        const job_run run = job_run_of(j->request, number);
        ok = assign_all(j, &arguments, number, &run.settings, assign_setting) &&
             assign_all(j, &arguments, number, &run.inputs, assign_input);
    }
    ok = ok && check_outputs_differ(j);
    free(names);
    return ok;
}
