% -- max and min. NaN beats any number, as in NumPy.
% local beats, worst = ">", element.min
% if fold == "min" then beats, worst = "<", element.max end
typedef struct { fold_vector best; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(${worst})}
#define FOLD_SINGLE(x) (fold_state){x}

fold_state fold_merge(fold_state a, fold_state b) {
% if scalar.float then
  a.best = b.best ${beats} a.best || isnan(b.best) ? b.best : a.best;
% else
  a.best = b.best ${beats} a.best ? b.best : a.best;
% end
  return a;
}

KILN_INLINE fold_vector fold_result(KILN_PARAMS, fold_state a) { return a.best; }
