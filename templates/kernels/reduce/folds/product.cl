typedef struct { fold_vector product; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(1)}
#define FOLD_SINGLE(x) (fold_state){x}

fold_state fold_merge(fold_state a, fold_state b) {
  a.product *= b.product;
  return a;
}

KILN_INLINE fold_vector fold_result(KILN_PARAMS, fold_state a) { return a.product; }
