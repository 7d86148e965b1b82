/* Spares a shared kernel from being expanded for each of a pipeline's steps.
 *
 * What templates ask next follows from the answers so far. So each build leaves its questions and
 * answers as a trail, and the trails form a tree. A later step that is alike but for its shapes
 * goes down that tree, and if it reaches a leaf, its kernel is the one there. */
#ifndef KILN_PASSES_RECALL_H
#define KILN_PASSES_RECALL_H

#include "passes/question.h"

/* For a kernel that has its grid and its work-group. True if that completed the dispatch. If not,
 * build it as usual and call recall_keep. */
bool recall_kernel(build *b, const step_spec *step, const token_list *grid, const int64_t fixed[3],
                   kiln_dispatch *out);
void recall_keep(build *b, const kiln_dispatch *made);
/* As question_ask, and lays the trail. */
bool recall_ask(build *b, const question *asked, answer *out);

#endif
