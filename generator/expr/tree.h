/* Single nodes of expressions, for the builders in this folder. */
#ifndef KILN_EXPR_TREE_H
#define KILN_EXPR_TREE_H

#include "expr/expr.h"

/* Completes the node, or gives what a fact or its own range says that it is. */
const expr *tree_node(const scope *in, expr made);

#endif
