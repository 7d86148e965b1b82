% -- Declares `weight_set`: the packed weights that the product `set` uses.
% if params.problem == "matmul" then
%   include("kernels/gemm/pixels/broadcast.cl", { name = "b" })
const int weight_set = matrix_of_b(KILN_ARGS, locate_row(KILN_ARGS, 0, set));
% else
const int weight_set = set;
% end
