% -- The mean and the squared deviations from it, by Chan's update, which stays exact far from zero.
typedef struct { fold_vector count, mean, squares; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(0), (fold_vector)(0), (fold_vector)(0)}
#define FOLD_SINGLE(x) (fold_state){(fold_vector)(1), x, (fold_vector)(0)}

fold_state fold_merge(fold_state a, fold_state b) {
  const fold_vector gap = b.mean - a.mean, total = max(a.count + b.count, 1.0f);
% if needs("ptx") then
  const fold_vector move = gap * native_divide(b.count, total);
% else
  const fold_vector move = gap * (b.count / total);
% end
  a.squares += b.squares + gap * a.count * move;
  a.mean += move;
  a.count += b.count;
  return a;
}

% -- Gaps from one of a few elements are small enough for the sum of their squares to stay exact.
typedef struct { fold_vector pivot, sum, squares; } fold_piece;
#define PIECE_EMPTY (fold_piece){(fold_vector)(0), (fold_vector)(0), (fold_vector)(0)}
KILN_INLINE fold_piece piece_survey(fold_piece p, fold_vector x) { return (fold_piece){x, p.sum, p.squares}; }
KILN_INLINE fold_piece piece_add(fold_piece p, fold_vector x) {
  const fold_vector gap = x - p.pivot;
  return (fold_piece){p.pivot, p.sum + gap, p.squares + gap * gap};
}
KILN_INLINE fold_state piece_state(fold_piece p, int count) {
  const fold_vector move = p.sum * (1.0f / max(count, 1));
  return (fold_state){(fold_vector)(count), p.pivot + move, p.squares - p.sum * move};
}

% if needs("subgroups") then
KILN_INLINE fold_state fold_merge_subgroup(fold_state a) {
  const float count = sub_group_reduce_add(a.count), pivot = sub_group_broadcast(a.mean, 0);
  const float mean = pivot + sub_group_reduce_add((a.mean - pivot) * a.count) / max(count, 1.0f);
  const float gap = a.mean - mean;
  a.squares = sub_group_reduce_add(a.squares + gap * a.count * gap);
  a.mean = mean;
  a.count = count;
  return a;
}
% end

KILN_INLINE fold_vector fold_factor(KILN_PARAMS, fold_state a) { return rsqrt(a.squares / (float)args.n + args.epsilon); }
KILN_INLINE fold_vector fold_apply(fold_state a, fold_vector factor, fold_vector x) { return (x - a.mean) * factor; }
