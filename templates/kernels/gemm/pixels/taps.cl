% -- What a pixel of the target reads at the tap kx, ky, kz of the kernel. It may lie outside the source.
% local PADS = { x = "pad_left", y = "pad_top", z = "pad_front" }
% local SIZES = { x = "Width", y = "Height", z = "Depth" }
% prelude(function()
KILN_INLINE gemm_pixel tap_source(KILN_PARAMS, gemm_pixel p, int kx, int ky, int kz) {
% for _, axis in ipairs(spatial) do
%   if transposed then
  p.${axis} += args.${PADS[axis]} - k${axis} * args.dilation_${axis};
  p.${axis} = p.${axis} % args.stride_${axis} ? -1 : p.${axis} / args.stride_${axis};
%   elseif #spatial == 3 then
%     -- The order of the terms moves the speed by up to a tenth on an H100 or H200, and 2D likes the other.
  p.${axis} = k${axis} * args.dilation_${axis} - args.${PADS[axis]} + p.${axis} * args.stride_${axis};
%   else
  p.${axis} = p.${axis} * args.stride_${axis} + k${axis} * args.dilation_${axis} - args.${PADS[axis]};
%   end
% end
% if params.problem == "matmul" then
%   -- The outer axes may broadcast.
  p.y = min(p.y, args.${source}.Height() - 1);
  p.z = min(p.z, args.${source}.Depth() - 1);
  p.b = min(p.b, args.${source}.Batch() - 1);
% end
  return p;
}

KILN_INLINE bool inside_source(KILN_PARAMS, gemm_pixel p) {
  return
% for _, axis in ipairs(spatial) do
      (uint)p.${axis} < (uint)args.${source}.${SIZES[axis]}() &&
% end
      true;
}
% end)
