#include "symbolic.h"

#include "base/number.h"
#include "table/evaluate.h"

typedef struct follower {
    kiln_tape *tape;
    const kiln_scope *scope;
    const uint8_t *next;
    const kiln_ref *grid;
    int64_t indices[KILN_MAX_INDICES];
} follower;

static kiln_ref offset_of(kiln_tape *tape, const kiln_value *value)
{
    const kiln_ref given = kiln_form_of(value->base)->input;
    return kiln_tape_apply(tape, KILN_OP_ADD, kiln_form_of(value)->start,
                           given ? given : kiln_tape_constant(tape, value->base->view.offset));
}

static kiln_ref is_long(kiln_tape *tape, kiln_ref size)
{
    return kiln_tape_apply(tape, KILN_OP_LESS, KILN_REF_ONE, size);
}

static kiln_ref alignment(kiln_tape *tape, const kiln_value *value, kiln_ref units)
{
    const int64_t unit = (int64_t)value->lanes * kiln_type_size(value->view.type);
    const kiln_ref bytes =
        kiln_tape_with(tape, KILN_OP_BIT_OR, kiln_tape_with(tape, KILN_OP_MULTIPLY, units, unit),
                       value->base->skew | KILN_MAX_ALIGNMENT);
    return kiln_tape_apply(tape, KILN_OP_BIT_AND, bytes,
                           kiln_tape_apply(tape, KILN_OP_SUBTRACT, KILN_REF_ZERO, bytes));
}

static kiln_ref row_starts(kiln_tape *tape, const kiln_value *value)
{
    const kiln_form *form = kiln_form_of(value);
    kiln_ref bits = offset_of(tape, value);
    for (int i = 0; i < value->view.rank - 1; i++)
        bits =
            kiln_tape_apply(tape, KILN_OP_BIT_OR, bits,
                            kiln_tape_both(tape, is_long(tape, form->shape[i]), form->strides[i]));
    return bits;
}

static kiln_ref contiguous(kiln_tape *tape, const kiln_value *value)
{
    const kiln_form *form = kiln_form_of(value);
    kiln_ref holds = value->view.storage <= KILN_STORAGE_DENSE, stride = KILN_REF_ONE;
    for (int i = value->view.rank - 1; form->strided && i >= 0; i--) {
        const kiln_ref counts = kiln_tape_both(tape, stride, is_long(tape, form->shape[i]));
        const kiln_ref fits = kiln_tape_apply(tape, KILN_OP_EQUAL, form->strides[i], stride);
        holds = kiln_tape_both(tape, holds, kiln_tape_select(tape, counts, fits, KILN_REF_ONE));
        stride = kiln_tape_apply(tape, KILN_OP_MULTIPLY, stride, form->shape[i]);
    }
    return holds;
}

static kiln_ref aligned(kiln_tape *tape, const kiln_value *value)
{
    const kiln_form *form = kiln_form_of(value);
    const int last = value->view.rank - 1;
    if (!kiln_may_be_aligned(value)) return KILN_REF_ZERO;
    const kiln_ref bits =
        kiln_tape_apply(tape, KILN_OP_BIT_OR, form->shape[last], row_starts(tape, value));
    const kiln_ref spare = kiln_tape_with(tape, KILN_OP_BIT_AND, bits, 3);
    return kiln_tape_both(tape, kiln_tape_with(tape, KILN_OP_EQUAL, form->strides[last], 1),
                          kiln_tape_with(tape, KILN_OP_EQUAL, spare, 0));
}

kiln_ref kiln_follow_property(kiln_tape *tape, kiln_opcode op, const kiln_value *value)
{
    switch (op) {
    case KILN_OP_COUNT: return kiln_form_of(value)->count;
    case KILN_OP_OFFSET: return offset_of(tape, value);
    case KILN_OP_CONTIGUOUS: return contiguous(tape, value);
    case KILN_OP_ALIGNMENT: return alignment(tape, value, offset_of(tape, value));
    case KILN_OP_ROW_ALIGNMENT: return alignment(tape, value, row_starts(tape, value));
    default: return aligned(tape, value);
    }
}

static kiln_ref scalar(follower *f, unsigned index, kiln_ref item)
{
    const unsigned from = f->scope->values[index]->arg->type;
    const unsigned to = kiln_scope_arg(f->scope, index)->type;
    if (kiln_type_is_real(from) == kiln_type_is_real(to)) return item;
    if (kiln_type_is_real(to)) return kiln_tape_apply(f->tape, KILN_OP_TO_REAL, item, 0);
    return kiln_tape_constant(f->tape, kiln_number_convert(kiln_tape_pin(f->tape, item), from, to));
}

/* For an opcode that reads a value, at an axis or an item if it takes one. */
static kiln_ref read_value(follower *f, kiln_opcode op, unsigned index, int64_t at)
{
    const kiln_value *value = f->scope->values[index];
    const kiln_form *form = kiln_form_of(value);
    int64_t number;
    const bool numeric = op == KILN_OP_SCALAR || op == KILN_OP_ITEM;
    /* A uniform may hold a ulong that an expression cannot. */
    if (kiln_try_read(f->scope, op, index, at, &number) && op != KILN_OP_SCALAR)
        return KILN_REF_FAULT;
    if (at < 0) at += numeric ? kiln_item_count(value) : value->view.rank;
    if (numeric && form->input) return scalar(f, index, form->input + (kiln_ref)at);
    if (form->traced && op >= KILN_OP_COUNT && op <= KILN_OP_ALIGNED)
        return kiln_follow_property(f->tape, op, value);
    if (form->traced && at >= 0 && (op == KILN_OP_SIZE || op == KILN_OP_STRIDE))
        return (op == KILN_OP_SIZE ? form->shape : form->strides)[at];
    /* Valid regions are not followed, so code that reads one is only good where it was traced. */
    const bool margin = op > KILN_OP_STRIDE && value->arg->flags & KILN_ARG_WRITE;
    for (kiln_ref ref = KILN_REF_DIMS; margin && ref < f->tape->count; ref++)
        if (f->tape->cells[ref].op == KILN_OP_DIM) (void)kiln_tape_pin(f->tape, ref);
    return kiln_tape_constant(f->tape, number);
}

static kiln_ref window(const follower *f, kiln_opcode op, unsigned axis)
{
    if (!f->grid) return KILN_REF_FAULT;
    const kiln_ref step = kiln_tape_constant(f->tape, f->scope->window->axes[axis].step);
    if (op != KILN_OP_WINDOW_COUNT) return op == KILN_OP_WINDOW_STEP ? step : KILN_REF_ZERO;
    return kiln_tape_apply(f->tape, KILN_OP_CEIL_DIVIDE, f->grid[axis], step);
}

static kiln_ref follow(follower *f);

/* NOLINTBEGIN(misc-no-recursion): the generator bounds the depth of an expression. */
static kiln_ref fold(follower *f, bool product, unsigned depth)
{
    const kiln_ref terms = follow(f);
    const int64_t count = kiln_tape_pin(f->tape, terms), outer = f->indices[depth];
    const uint8_t *term = f->next;
    kiln_ref result =
        f->tape->cells[terms].fault || count > KILN_MAX_LOOP ? KILN_REF_FAULT : product;
    for (int64_t i = 0; i < count && result != KILN_REF_FAULT && (result || !product); i++) {
        f->indices[depth] = i;
        const kiln_ref more =
            kiln_tape_apply(f->tape, product ? KILN_OP_MULTIPLY : KILN_OP_ADD, result, follow(f));
        result = product && more != result ? kiln_tape_both(f->tape, result, more) : more;
        f->next = term;
    }
    f->indices[depth] = outer;
    f->next = kiln_skip(term);
    return result;
}

static kiln_ref follow_or_skip(follower *f, bool needed)
{
    if (needed) return follow(f);
    f->next = kiln_skip(f->next);
    return KILN_REF_FAULT;
}

static kiln_ref follow(follower *f)
{
    kiln_tape *tape = f->tape;
    const kiln_instruction in = kiln_decode(&f->next);
    const unsigned index = (unsigned)in.immediate;
    switch (in.op) {
    case KILN_OP_BYTE: return kiln_tape_constant(tape, (int8_t)in.immediate);
    case KILN_OP_WORD: return kiln_tape_constant(tape, (int32_t)in.immediate);
    case KILN_OP_LONG: return kiln_tape_constant(tape, (int64_t)in.immediate);
    case KILN_OP_AGAIN: {
        const uint8_t *next = f->next;
        f->next = f->scope->table->code + index;
        const kiln_ref result = follow(f);
        f->next = next;
        return result;
    }
    case KILN_OP_INDEX: return kiln_tape_constant(tape, f->indices[index]);
    case KILN_OP_DEVICE: return kiln_tape_constant(tape, f->scope->figures[index]);
    case KILN_OP_DIM: return KILN_REF_DIMS + index;
    case KILN_OP_WINDOW_START:
    case KILN_OP_WINDOW_COUNT:
    case KILN_OP_WINDOW_STEP: return window(f, in.op, index);
    case KILN_OP_SUM:
    case KILN_OP_PRODUCT: return fold(f, in.op == KILN_OP_PRODUCT, index);
    default: break;
    }
    const kiln_ref a = in.operands ? follow(f) : KILN_REF_ZERO;
    if (in.op == KILN_OP_SELECT) {
        const kiln_ref first = follow_or_skip(f, a != KILN_REF_ZERO);
        return kiln_tape_select(tape, a, first, follow_or_skip(f, !a || kiln_tape_varies(tape, a)));
    }
    if (in.op > KILN_OP_SELECT)
        return kiln_tape_apply(tape, in.op, a, in.operands == 2 ? follow(f) : KILN_REF_ZERO);
    return tape->cells[a].fault ? KILN_REF_FAULT
                                : read_value(f, in.op, index, kiln_tape_pin(tape, a));
}
/* NOLINTEND(misc-no-recursion) */

kiln_ref kiln_follow(kiln_tape *tape, const kiln_scope *scope, kiln_code code, int axis,
                     const kiln_ref *grid)
{
    return follow(&(follower){tape, scope, scope->table->code + code, grid, {axis}});
}
