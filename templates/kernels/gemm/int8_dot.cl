% -- The products of int8.cl, by an instruction for four bytes at a time.
% if dot == "khr" then
% -- Only the packed functions of cl_khr_integer_dot_product come with every version of it.
int dot8(int sum, char4 a, char4 b) { return sum + dot_4x8packed_ss_int(as_uint(a), as_uint(b)); }
% elseif dot == "ptx" then
int dot8(int sum, char4 a, char4 b) {
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(as_int(a)), "r"(as_int(b)));
    return sum;
}
% elseif dot == "arm" then
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
int dot8(int sum, char4 a, char4 b) { return sum + arm_dot(a, b); }
% else
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_accumulate_int8 : enable
int dot8(int sum, char4 a, char4 b) { return arm_dot_acc(a, b, sum); }
% end

typedef int4 row_sums;

row_sums add_products(row_sums sum, int row, int4 columns) {
    const char4 a = as_char4(row);
    return (int4)(dot8(sum.x, a, as_char4(columns.x)), dot8(sum.y, a, as_char4(columns.y)),
                  dot8(sum.z, a, as_char4(columns.z)), dot8(sum.w, a, as_char4(columns.w)));
}

uint4 column_sums(row_sums sum) { return as_uint4(sum); }
