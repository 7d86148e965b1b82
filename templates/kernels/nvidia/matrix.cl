% -- Returns a function that makes an operand of product.cl from a strided matrix. It takes `object`,
% -- `along` and `wide`, and as code: `origin`, `rows`, `depth`, `row_stride` and `k_stride`.
% return function(matrix)
%   matrix.state = "int"
%   function matrix.locate(variable, row, lanes)
  ${variable} = ${matrix.origin} + min(${row}, ${matrix.rows} - ${lanes}) * ${matrix.row_stride};
%   end
%   function matrix.find(variable)
  const int at = ${variable} + k * ${matrix.k_stride};
  const bool inside = k < ${matrix.depth};
%   end
%   return matrix
% end
