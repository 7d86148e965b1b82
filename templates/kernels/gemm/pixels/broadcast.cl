% -- Defines pixel_of_NAME: what a pixel of dst is in that operand of matmul, whose outer axes may broadcast.
% -- And matrix_of_NAME: which of the operand's matrices that is.
% prelude(function()
KILN_INLINE gemm_pixel pixel_of_${name}(KILN_PARAMS, gemm_pixel p) {
  return (gemm_pixel){p.x, min(p.y, args.${name}.Height() - 1), min(p.z, args.${name}.Depth() - 1), min(p.b, args.${name}.Batch() - 1)};
}

KILN_INLINE int matrix_of_${name}(KILN_PARAMS, gemm_pixel p) {
  p = pixel_of_${name}(KILN_ARGS, p);
  return (p.b * args.${name}.Depth() + p.z) * args.${name}.Height() + p.y;
}
% end)
