% -- Lays out the columns' scales, and then their biases, so that any vector of them can be loaded.
const int own = min(column, args.outputs - 1);
% for i, given in ipairs({ { "weight_scale", "1.0f" }, { "bias", "0.0f" } }) do
%   local name, default = table.unpack(given)
args.factors.Write(args.${name}.Present() ? args.${name}.Load<float>(own * ${uniform(name .. ".broadcast_strides[-1]")}) : ${default},
                   ${i - 1} * args.packed_columns + column);
% end
