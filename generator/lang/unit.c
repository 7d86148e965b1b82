#include "lang/unit.h"

enum { MOST_FINDINGS = 20, MOST_GUESSES = 100 };

static void add(unit *u, const lexeme *at, bool is_error, const char *format, va_list values)
    PRINTF_LIKE(4, 0);

static void add(unit *u, const lexeme *at, bool is_error, const char *format, va_list values)
{
    u->error_count += is_error;
    if (!is_error && u->findings.count >= MOST_FINDINGS) return;
    PUSH(u->pool, u->findings,
         (finding){at->at, at->part, is_error, arena_vformat(u->pool, format, values)});
}

void unit_leave(unit *u, ending why)
{
    u->ending = why;
    longjmp(u->stop, 1);
}

void unit_error(unit *u, const lexeme *at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(u, at, true, format, values);
    va_end(values);
    if (u->error_count == MOST_FINDINGS) unit_leave(u, STOPPED);
}

void unit_warn(unit *u, const lexeme *at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(u, at, false, format, values);
    va_end(values);
}

void unit_stop(unit *u, ending why, const lexeme *at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *message = arena_vformat(u->pool, format, values);
    va_end(values);
    if (u->driverless) {
        unit_error(u, u->doubt ? u->doubt : at, "%s",
                   u->doubt ? arena_format(u->pool, "only an OpenCL driver can know '%s'",
                                           unit_spelling(u, u->doubt))
                            : message);
        unit_leave(u, STOPPED);
    }
    if (why == STOPPED && u->doubt) {
        unit_warn(u, u->doubt,
                  "only a driver can know '%s', so the kernel is not checked from here",
                  unit_spelling(u, u->doubt));
        unit_leave(u, GAVE_UP);
    }
    if (why == GAVE_UP)
        unit_warn(u, at, "%s, so the kernel is not checked from here", message);
    else
        unit_error(u, at, "%s", message);
    unit_leave(u, why);
}

static bool settle(unit *u, guess wanted)
{
    if (u->driverless) return false;
    for (size_t i = 0; i < u->guesses->count; i++) {
        const guess *made = &u->guesses->items[i];
        if (made->macro == wanted.macro && !strcmp(made->condition, wanted.condition))
            return made->holds;
    }
    if (u->guesses->count == MOST_GUESSES) return wanted.holds; /* Far too many to go through. */
    PUSH(u->pool, *u->guesses, wanted);
    return wanted.holds;
}

bool unit_guess_defined(unit *u, const word *macro)
{
    return macro->macro || settle(u, (guess){macro, "", true});
}

bool unit_guess_condition(unit *u, const char *condition)
{
    return settle(u, (guess){NULL, condition, true});
}

void unit_require(unit *u, const lexeme *at, ctype type)
{
    if (type.kind != C_HALF && type.kind != C_DOUBLE) return;
    const bool half = type.kind == C_HALF;
    if (!half && u->driverless) return; /* It is refused only where the kernel reaches it. */
    u->bare_halves |= half && !u->lang->fp16->macro;
    if (u->lacks_a_real || unit_guess_defined(u, half ? u->lang->fp16 : u->lang->fp64)) return;
    u->lacks_a_real = true;
    unit_error(u, at,
               half ? "'half' values need the precision f16, or 'needs: [fp16]'"
                    : "'double' values need 'needs: [fp64]'");
}

void unit_meet(unit *u, const lexeme *use, int owner)
{
    /* Kiln's code sits among the kernel's own, and has always been open to that one's macros. */
    u->crossed |= owner != PART_GENERATED && owner != use->part &&
                  (use->part != PART_GENERATED || owner != PART_KERNEL);
}

const char *unit_spelling(const unit *u, const lexeme *l)
{
    const char *own = l->is->text;
    const source *file = source_at(u->lang->all, l->at);
    if (!file || (strncmp(own, "kiln_", 5) != 0 && strncmp(own, "args_", 5) != 0)) return own;
    const char *start = file->text + (l->at - file->base), *end = start;
    for (int dots = strncmp(start, "args.", 5) ? 0 : 2;; dots--, end++) {
        const token t = token_first(end, false);
        if (t.kind != TOKEN_WORD) return own;
        end += t.size;
        if (!dots || *end != '.') return arena_copy(u->pool, start, (size_t)(end - start));
    }
}
