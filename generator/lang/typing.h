/* Makes trees, and gives each expression its type once its children have theirs. */
#ifndef KILN_LANG_TYPING_H
#define KILN_LANG_TYPING_H

#include "lang/unit.h"

tree *tree_make(unit *u, tree_kind kind, const lexeme *at);
/* `last` is the parent's last child, or NULL. Returns `child`. */
tree *tree_append(unit *u, tree *parent, tree *last, tree *child);
/* For a cast, a vector literal and a T_SIZE, `type` holds the type that was written or measured. */
tree *typing_finish(unit *u, tree *t);

#endif
