#include "evaluate.h"

#include "base/error.h"
#include "base/number.h"
#include "view.h"

typedef struct machine {
    const kiln_scope *scope;
    const uint8_t *next;
    const char *fault; /* The first one. Evaluation goes on, and its result is not used. */
    int64_t indices[KILN_MAX_INDICES];
} machine;

#define ARITY(opcode, immediate_bytes, operands) (immediate_bytes) << 4 | (operands),
static const uint8_t arities[] = {KILN_OPCODES(ARITY)};

static int64_t fault(machine *m, const char *what)
{
    if (!m->fault) m->fault = what;
    return 0;
}

const uint8_t *kiln_skip(const uint8_t *code)
{
    for (unsigned pending = 1; pending; pending--) {
        const unsigned arity = arities[*code];
        code += 1 + (arity >> 4);
        pending += arity & 15;
    }
    return code;
}

static inline kiln_instruction decode(const uint8_t **next)
{
    const uint8_t *code = *next;
    const unsigned arity = arities[*code], bytes = arity >> 4;
    kiln_instruction in = {*code, arity & 15, 0};
    for (unsigned i = 0; i < bytes; i++) in.immediate |= (uint64_t)code[1 + i] << 8 * i;
    *next = code + 1 + bytes;
    return in;
}

kiln_instruction kiln_decode(const uint8_t **next)
{
    return decode(next);
}

bool kiln_apply(kiln_opcode op, int64_t a, int64_t b, int64_t *out)
{
    return kiln_code_apply(op, a, b, out);
}

static int64_t alignment(const kiln_value *value, int64_t units)
{
    const int64_t bytes = (units * value->lanes * kiln_type_size(value->view.type)) |
                          value->base->skew | KILN_MAX_ALIGNMENT;
    return bytes & -bytes;
}

int64_t kiln_value_alignment(const kiln_value *value)
{
    return alignment(value, kiln_value_offset(value));
}

bool kiln_may_be_aligned(const kiln_value *value)
{
    return value->view.storage <= KILN_STORAGE_DENSE && value->view.rank &&
           !(value->base->skew & (15 | (4 * kiln_type_size(value->view.type) - 1)));
}

/* Has a low bit wherever the start of some run of channels has. */
static int64_t row_starts(const kiln_value *value)
{
    int64_t bits = kiln_value_offset(value);
    for (int i = 0; i < value->view.rank - 1; i++)
        if (value->view.shape[i] > 1) bits |= value->view.strides[i];
    return bits;
}

/* An absent object passes every test of layout, so that it rules no variant out. */
static int64_t property(const kiln_scope *scope, kiln_opcode op, unsigned index)
{
    const kiln_value *value = scope->values[index];
    const kiln_tensor *view = &value->view;
    switch (op) {
    case KILN_OP_PRESENT: return value->present;
    case KILN_OP_RANK: return view->rank;
    case KILN_OP_COUNT: return value->count;
    case KILN_OP_OFFSET: return kiln_value_offset(value);
    case KILN_OP_CONTIGUOUS: return !value->present || kiln_view_contiguous(view);
    case KILN_OP_ALIGNMENT: return kiln_value_alignment(value);
    case KILN_OP_ROW_ALIGNMENT: return alignment(value, row_starts(value));
    default:
        return !value->present ||
               (kiln_may_be_aligned(value) && view->strides[view->rank - 1] == 1 &&
                ((view->shape[view->rank - 1] | row_starts(value)) & 3) == 0);
    }
}

/* Of a list or a vector. A scalar is its own first item. */
static int64_t item(machine *m, unsigned index, int64_t at)
{
    const kiln_value *value = m->scope->values[index];
    if (at < 0) at += kiln_item_count(value);
    if (at < 0 || at >= kiln_item_count(value)) return fault(m, "a list is too short");
    if (value->arg->kind == KILN_KIND_INTS) return value->items[at];
    const unsigned type = kiln_scope_arg(m->scope, index)->type;
    const int64_t number = kiln_number_convert(value->items[at], value->arg->type, type);
    if (type == KILN_U64 && number < 0) (void)fault(m, "a ulong passes 63 bits");
    return number;
}

static int64_t along(machine *m, kiln_opcode op, const kiln_value *value, int64_t at)
{
    const kiln_tensor *view = &value->view;
    const int count = view->rank;
    if (at < 0) at += count;
    /* An absent buffer is empty, along its one axis. */
    if (!value->present && value->arg->kind == KILN_KIND_BUFFER && (at == 0 || at == -1)) return 0;
    if (at >= count)
        return value->present ? fault(m, "an axis is past the last") : op == KILN_OP_SIZE;
    if (at < 0) return op == KILN_OP_SIZE;
    switch (op) {
    case KILN_OP_SIZE: return view->shape[at];
    case KILN_OP_STRIDE: return view->strides[at];
    case KILN_OP_INVALID_BEFORE: return view->invalid.before[at];
    default: return view->invalid.after[at];
    }
}

static int64_t read_value(machine *m, kiln_opcode op, unsigned index, int64_t at)
{
    if (op == KILN_OP_SCALAR || op == KILN_OP_ITEM) return item(m, index, at);
    return op < KILN_OP_ITEM ? property(m->scope, op, index)
                             : along(m, op, m->scope->values[index], at);
}

const char *kiln_try_read(const kiln_scope *scope, kiln_opcode op, unsigned index, int64_t at,
                          int64_t *out)
{
    machine m = {.scope = scope};
    *out = read_value(&m, op, index, at);
    return m.fault;
}

static int64_t apply(machine *m, kiln_opcode op, int64_t a, int64_t b)
{
    int64_t result = 0;
    return kiln_apply(op, a, b, &result) ? result : fault(m, kiln_code_fault(op, b));
}

static int64_t evaluate(machine *m);

/* NOLINTBEGIN(misc-no-recursion): the generator bounds the depth of an expression. */
static int64_t fold(machine *m, bool product, unsigned depth)
{
    const int64_t count = evaluate(m), outer = m->indices[depth];
    if (count > KILN_MAX_LOOP) (void)fault(m, "a loop has over 64 terms");
    const uint8_t *term = m->next;
    int64_t result = product;
    for (int64_t i = 0; i < count && !m->fault && (result || !product); i++) {
        m->indices[depth] = i;
        result = apply(m, product ? KILN_OP_MULTIPLY : KILN_OP_ADD, result, evaluate(m));
        m->next = term;
    }
    m->indices[depth] = outer;
    m->next = kiln_skip(m->next);
    return result;
}

static int64_t evaluate(machine *m)
{
    const kiln_scope *scope = m->scope;
    const kiln_instruction in = decode(&m->next);
    const kiln_opcode op = in.op;
    const uint64_t immediate = in.immediate;
    const unsigned index = (unsigned)immediate;

    if (op == KILN_OP_DIM) return scope->dims[index];
    if (op >= KILN_OP_TO_REAL) {
        const int64_t a = evaluate(m);
        return apply(m, op, a, in.operands == 2 ? evaluate(m) : 0);
    }
    switch (op) {
    case KILN_OP_BYTE: return (int8_t)immediate;
    case KILN_OP_WORD: return (int32_t)immediate;
    case KILN_OP_LONG: return (int64_t)immediate;
    case KILN_OP_AGAIN: {
        const uint8_t *next = m->next;
        m->next = scope->table->code + index;
        const int64_t result = evaluate(m);
        m->next = next;
        return result;
    }
    case KILN_OP_INDEX: return m->indices[index];
    case KILN_OP_DEVICE:
        return scope->figures ? scope->figures[index] : fault(m, "there is no device");
    case KILN_OP_WINDOW_START:
    case KILN_OP_WINDOW_COUNT:
    case KILN_OP_WINDOW_STEP: {
        if (!scope->window) return fault(m, "there is no grid");
        const struct kiln_range *range = &scope->window->axes[index];
        if (op == KILN_OP_WINDOW_COUNT)
            return kiln_ceil_div(range->end - range->start, range->step);
        return op == KILN_OP_WINDOW_START ? range->start : range->step;
    }
    case KILN_OP_SUM:
    case KILN_OP_PRODUCT: return fold(m, op == KILN_OP_PRODUCT, index);
    case KILN_OP_SELECT: {
        const bool first = evaluate(m) != 0;
        if (!first) m->next = kiln_skip(m->next);
        const int64_t result = evaluate(m);
        if (first) m->next = kiln_skip(m->next);
        return result;
    }
    default: return read_value(m, op, index, in.operands ? evaluate(m) : 0);
    }
}
/* NOLINTEND(misc-no-recursion) */

const char *kiln_try_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out)
{
    machine m = {.scope = scope, .next = scope->table->code + code, .indices = {axis}};
    *out = evaluate(&m);
    return m.fault;
}

kiln_status kiln_evaluate(const kiln_scope *scope, kiln_code code, int axis, int64_t *out)
{
    const char *why = kiln_try_evaluate(scope, code, axis, out);
    return why ? kiln_fail(KILN_ERR_ARGUMENT, "cannot be computed (%s)", why) : KILN_OK;
}
