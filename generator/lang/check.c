#include "lang/check.h"

#include "base/bounds.h"
#include "lang/bind.h"
#include "lang/lanes.h"
#include "lang/macro.h"
#include "lang/options.h"
#include "lang/parse.h"
#include "lang/preprocess.h"
#include "lang/reach.h"

enum { MOST_READINGS = 32 }; /* In one dialect. */

/* The usual dialect is 0. Others are tried only for a kernel that is wrong in it. */
enum { NARROW = 1, LOOSE = 2, DIALECT_END = 4 };

typedef struct reading {
    guess_list guesses;
    finding_list findings;
    ending ending;
    int dialect;
    bool wrong;
} reading;

typedef struct checker {
    language *lang;
    arena *pool;
    const check_request *request;
    lexeme_list code;
    LIST(reading) readings;
    size_t expanded;
    verdict out;
    void (*visit)(void *context, const binding *kernel);
} checker;

static void judge_tree(checker *c, unit *u, binding *kernel)
{
    reach found = {0};
    reach_find(u, kernel, &found);
    for (int part = 0; part < PART_LIMIT; part++) {
        const lexeme *call = found.collective[part];
        if (!call || (part <= PART_KERNEL && !c->request->guard_advice)) continue;
        c->out.stalls = true;
        unit_error(u, call, "'%s' under a guard would wait for work-items that left; %s",
                   call->is->text,
                   part > PART_KERNEL ? "elementwise code always runs under one"
                                      : c->request->guard_advice);
    }
    if (u->error_count) return;
    for (int part = PART_KERNEL + 1; part < PART_LIMIT; part++) {
        if (!found.place[part]) continue;
        u->crossed = true;
        unit_warn(u, found.place[part],
                  "elementwise code has no fixed grid for '%s'; use X_COORD and the like",
                  found.place[part]->is->text);
    }
    for (int part = 0; part < PART_LIMIT; part++)
        if (!found.blocks[part] || !lanes_are_independent(u, found.blocks[part]))
            c->out.lanewise &= ~(UINT64_C(1) << part);
    for (size_t i = 0; i < found.used.count; i++)
        PUSH(c->pool, c->out.used, found.used.items[i]->text);
}

/* Returns early, with the unit's ending set, if that stops. */
static void read_through(checker *c, unit *u)
{
    if (setjmp(u->stop)) return;
    options_apply(u, c->request->options, c->request->option_count);
    lexeme_list code = {arena_raw(u->pool, 2 * (c->code.count + 1) * sizeof(lexeme)), 1,
                        2 * (c->code.count + 1)};
    code.items[0] = (lexeme){.is = word_named(&c->lang->words, ";")};
    preprocess(u, &c->code, &code);
    binding *kernel = parse_file(u, &code);
    if (kernel && !c->visit) judge_tree(c, u, kernel);
    if (kernel && c->visit && !u->error_count) c->visit(c->request->context, kernel);
}

/* Everything that outlasts the reading is copied from its own pool. */
static void read_once(checker *c, guess_list *guesses, int dialect)
{
    arena pool = {0};
    guess_list own = {arena_copy(&pool, guesses->items, guesses->count * sizeof(guess)),
                      guesses->count, guesses->count};
    unit *u = NEW(&pool, unit, 1);
    *u = (unit){c->lang,
                &pool,
                &own,
                c->request->as_argument,
                c->request->context,
                .modern = c->request->modern,
                .loose = dialect & LOOSE,
                .narrow = dialect & NARROW,
                .driverless = c->visit};
    read_through(c, u);
    while (u->scope_depth >= 0) bind_leave(u);
    macro_restore(u);

    reading made = {.ending = u->ending, .dialect = dialect, .wrong = u->error_count};
    for (size_t i = 0; i < own.count; i++) {
        own.items[i].condition = arena_format(c->pool, "%s", own.items[i].condition);
        PUSH(c->pool, made.guesses, own.items[i]);
    }
    for (size_t i = 0; i < u->findings.count; i++) {
        u->findings.items[i].message = arena_format(c->pool, "%s", u->findings.items[i].message);
        PUSH(c->pool, made.findings, u->findings.items[i]);
    }
    PUSH(c->pool, c->readings, made);
    c->expanded += u->expanded;
    c->out.passed_limit |= u->ending == PASSED_LIMIT;
    c->out.understood &= u->ending != GAVE_UP;
    c->out.hygienic &= !u->crossed;
    c->out.bare_halves |= u->bare_halves;
    arena_free(&pool);
}

/* Goes through the answers depth first. False if there are too many. */
static bool read_all(checker *c, int dialect)
{
    guess_list next = {0};
    c->expanded = 0;
    for (int count = 0; count < MOST_READINGS && c->expanded < 2 * LIMIT_MACRO_TOKENS; count++) {
        read_once(c, &next, dialect);
        next = c->readings.items[c->readings.count - 1].guesses;
        while (next.count && !next.items[next.count - 1].holds) next.count--;
        if (!next.count || c->out.passed_limit) return true;
        next.items = arena_copy(c->pool, next.items, next.count * sizeof(guess));
        next.items[next.count - 1].holds = false;
    }
    return false;
}

static const reading *find_right(const checker *c)
{
    for (size_t i = 0; i < c->readings.count; i++)
        if (!c->readings.items[i].wrong) return &c->readings.items[i];
    return NULL;
}

/* What sets a reading apart from a right one, to start a message with. NULL if that rests on
 * conditions, which may be guessed in ways that contradict each other. */
static const char *describe(const checker *c, const reading *wrong, const reading *right)
{
    if (!right) return "";
    if (right->dialect & ~wrong->dialect & LOOSE) return "on a driver that keeps to OpenCL C 1.2: ";
    if (right->dialect & ~wrong->dialect) return "on a device with 64-bit addresses: ";
    if (right->dialect != wrong->dialect) return NULL;
    size_t conditions = 0, i = 0;
    for (size_t j = 0; j < wrong->guesses.count; j++) conditions += !wrong->guesses.items[j].macro;
    while (wrong->guesses.items[i].holds == right->guesses.items[i].holds) i++;
    const guess *cause = &wrong->guesses.items[i];
    if (conditions > 1) return NULL;
    if (cause->macro)
        return arena_format(c->pool, "on a device %s %s: ", cause->holds ? "with" : "without",
                            cause->macro->text);
    return arena_format(c->pool, "where '%s' is %s: ", cause->condition,
                        cause->holds ? "true" : "false");
}

static bool has_place(const finding_list *list, origin at)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].at == at) return true;
    return false;
}

/* Some drivers may accept the kernel, so every finding is a warning. */
static void collect_warnings(checker *c, const reading *right)
{
    for (const reading *r = c->readings.items; r < c->readings.items + c->readings.count; r++) {
        const char *where = !r->wrong || r->ending == RULED_OUT ? NULL : describe(c, r, right);
        for (size_t i = 0; i < r->findings.count; i++) {
            finding f = r->findings.items[i];
            if ((f.is_error && !where) || has_place(&c->out.findings, f.at)) continue;
            if (f.is_error) f.message = arena_format(c->pool, "%s%s", where, f.message);
            f.is_error = false;
            PUSH(c->pool, c->out.findings, f);
        }
    }
}

/* Of readings that are all wrong, the one with the least to say has the mistakes that they share.
 */
static const reading *find_plainest(const checker *c)
{
    const reading *best = c->readings.items;
    for (const reading *r = best; r < c->readings.items + c->readings.count; r++) {
        if (r->ending == PASSED_LIMIT) return r;
        if (r->ending != RULED_OUT &&
            (best->ending == RULED_OUT || r->findings.count < best->findings.count))
            best = r;
    }
    return best;
}

static checker open_checker(language *lang, arena *pool, const check_request *request)
{
    if (lang->definitions.count) {
        preprocess(&(unit){.lang = lang, .pool = lang->words.pool}, &lang->definitions,
                   &(lexeme_list){0});
        lang->definitions.count = 0;
    }
    checker c = {lang, pool, request,
                 .out = {.understood = true, .hygienic = true, .lanewise = UINT64_MAX}};
    words_read(&lang->words, pool, request->tokens, &c.code);
    return c;
}

const finding *check_visit(language *lang, arena *pool, const check_request *request,
                           void (*visit)(void *context, const binding *kernel))
{
    checker c = open_checker(lang, pool, request);
    c.visit = visit;
    read_once(&c, &(guess_list){0}, NARROW | LOOSE);
    const finding_list *found = &c.readings.items->findings;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].is_error) return &found->items[i];
    return NULL;
}

verdict check_kernel(language *lang, arena *pool, const check_request *request)
{
    checker c = open_checker(lang, pool, request);
    bool complete = true;
    for (int dialect = 0;
         dialect < DIALECT_END && complete && !find_right(&c) && !c.out.passed_limit; dialect++)
        complete = read_all(&c, dialect);

    const reading *right = find_right(&c);
    c.out.wrong = c.out.passed_limit || (complete && !right);
    if (c.out.wrong) {
        const reading *plainest = find_plainest(&c);
        c.out.findings = plainest->findings;
        c.out.ruled_out = plainest->ending == RULED_OUT;
    } else {
        collect_warnings(&c, right);
    }
    if (!complete)
        PUSH(pool, c.out.findings,
             (finding){
                 0, PART_KERNEL, false,
                 "this depends on a driver's macros in too many ways, so it is not fully checked"});
    c.out.understood &= complete;
    c.out.hygienic &= c.out.understood;
    if (!c.out.understood || !right) c.out.lanewise = 0;
    return c.out;
}
