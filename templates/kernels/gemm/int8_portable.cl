% -- The products of int8.cl, in plain arithmetic.
uint16 byte_products(int row, int4 columns) {
    const int8 a = convert_int8(as_char8((int2)row));
    return as_uint16((int16)(a, a) * convert_int16(as_char16(columns)));
}

uint4 add_bytes(uint16 v) { return v.s048c + v.s159d + v.s26ae + v.s37bf; }

% if class.gpu then
typedef uint4 row_sums;
row_sums add_products(row_sums sum, int row, int4 columns) { return sum + add_bytes(byte_products(row, columns)); }
uint4 column_sums(row_sums sum) { return sum; }
% else
% -- A CPU keeps a sum for each byte of a word, since adding across a vector is slow there.
typedef uint16 row_sums;
row_sums add_products(row_sums sum, int row, int4 columns) { return sum + byte_products(row, columns); }
uint4 column_sums(row_sums sum) { return add_bytes(sum); }
% end
