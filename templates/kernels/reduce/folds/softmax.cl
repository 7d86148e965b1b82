% -- softmax and log_softmax. The sum is of exp(x - top). An empty top is finite, so that -inf elements
% -- make no inf - inf, and `top - top` turns a line with +inf into NaN, as the plain formula does.
typedef struct { fold_vector top, sum; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(-FLT_MAX), (fold_vector)(0)}
#define FOLD_SINGLE(x) (fold_state){x, (fold_vector)(1)}

% if needs("ptx") then
% -- native_exp takes three more instructions, to keep subnormal results.
KILN_INLINE float fold_exp(float x) {
  __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * M_LOG2E_F));
  return x;
}
% else
#define fold_exp ${require("kernels.math").exp_negative("float" .. width)}
% end

fold_state fold_merge(fold_state a, fold_state b) {
  const fold_vector ratio = fold_exp(-fabs(a.top - b.top));
  a.sum = a.top < b.top ? a.sum * ratio + b.sum : b.sum * ratio + a.sum;
  a.top = a.top < b.top ? b.top : a.top;
  return a;
}

typedef fold_state fold_piece;
#define PIECE_EMPTY FOLD_EMPTY
KILN_INLINE fold_piece piece_survey(fold_piece p, fold_vector x) { return (fold_piece){${group > 1 and "fmax(p.top, x)" or "x > p.top ? x : p.top"}, p.sum}; }
KILN_INLINE fold_piece piece_add(fold_piece p, fold_vector x) { return (fold_piece){p.top, p.sum + fold_exp(x - p.top)}; }
#define piece_state(p, count) (p)

% if needs("subgroups") then
KILN_INLINE fold_state fold_merge_subgroup(fold_state a) {
  const float top = sub_group_reduce_max(a.top);
  a.sum = sub_group_reduce_add(a.sum * exp(a.top - top));
  a.top = top;
  return a;
}
% end

% if fold == "softmax" then
KILN_INLINE fold_vector fold_factor(KILN_PARAMS, fold_state a) { return 1.0f / (a.sum + (a.top - a.top)); }
KILN_INLINE fold_vector fold_apply(fold_state a, fold_vector factor, fold_vector x) { return fold_exp(x - a.top) * factor; }
% else
KILN_INLINE fold_vector fold_factor(KILN_PARAMS, fold_state a) { return ${require("kernels.math").log("float" .. width)}(a.sum + (a.top - a.top)); }
KILN_INLINE fold_vector fold_apply(fold_state a, fold_vector factor, fold_vector x) { return x - a.top - factor; }
% end
