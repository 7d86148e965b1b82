% -- argmax and argmin. NaN beats any number, and a tie goes to the lower position. To find the last
% -- one, `fold_add` negates the positions.
% local beats, worst = ">", element.min
% if fold == "argmin" then beats, worst = "<", element.max end
typedef struct { fold_vector best; fold_index at; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(${worst}), (fold_index)(INT_MAX)}
#define FOLD_SINGLE(x, position) (fold_state){x, position}

% -- No vector condition is negated, which Oclgrind 21 gets wrong. Nor can it run a call of
% -- this from another inlined function that returns a struct.
KILN_INLINE fold_state fold_merge(fold_state a, fold_state b) {
  const fold_index earlier = b.at < a.at;
  fold_index take = b.best ${beats} a.best || (b.best == a.best && earlier);
% if scalar.float then
  take = take || (isnan(b.best) && (a.best == a.best || earlier));
% end
  a.best = take ? b.best : a.best;
  a.at = take ? b.at : a.at;
  return a;
}

KILN_INLINE u${index}${width} fold_result(KILN_PARAMS, fold_state a) { return abs(a.at); }
