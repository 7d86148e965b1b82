#include "base/classes.h"

#define MEMBER(constant, name) | KILN_BIT(constant)
#define EVERY_CLASS (0 KILN_CLASSES(MEMBER))

/* Zero for an unknown name. */
static uint32_t named(const char *name)
{
    if (names_equal(name, "all")) return EVERY_CLASS;
    if (names_equal(name, "gpu")) return EVERY_CLASS & ~KILN_BIT(KILN_CLASS_CPU);
    const int found = names_find(&names_classes, name);
    return found < 0 ? 0 : KILN_BIT(found);
}

const char *class_list_add(arena *pool, class_list *list, const char *word)
{
    const char *name = word + (*word == '-');
    const uint32_t members = named(name);
    *(name == word ? &list->taken : &list->left_out) |= members;
    if (members) return class_list_members(*list) ? NULL : "no class is left";
    hint meant = {.pool = pool, .wrong = name};
    for (int i = 0; i < names_classes.count; i++) hint_offer(&meant, names_classes.names[i]);
    hint_offer(&meant, "gpu");
    hint_offer(&meant, "all");
    return arena_format(pool, "unknown class '%s'%s", name, hint_text(&meant));
}

uint32_t class_list_members(class_list list)
{
    return (list.taken ? list.taken : EVERY_CLASS) & ~list.left_out;
}
