#define RADIUS 2
#define TAPS (2 * RADIUS + 1)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR(type, width) JOIN(type, width)
#define CONVERT(x, type) JOIN(convert_, type)(x)
#define FIRST(first, ...) (first)
#if RADIUS > 1 && !defined(NARROW)
#define WEIGHT(i) weights[(i) + RADIUS]
#elif RADIUS == 1
#define WEIGHT(i) (1.0f / TAPS)
#else
#error no radius
#endif

__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant float weights[TAPS] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
__constant float4 to_luma = (float4)(0.299f, 0.587f, 0.114f, 0.0f);

static inline float luma(const float4 pixel) { return dot(pixel, to_luma); }

VECTOR(float, 4) blur_row(__read_only image2d_t picture, int2 at)
{
    float4 sum = 0;
#pragma unroll
    for (int dx = -RADIUS; dx <= RADIUS; dx++)
        sum = mad((float4)(WEIGHT(dx)), read_imagef(picture, edge, at + (int2)(dx, 0)), sum);
    return sum;
}

__kernel __attribute__((reqd_work_group_size(8, 8, 1))) void
sharpen(__read_only image2d_t src, __write_only image2d_t dst, __global uchar *restrict grey,
        volatile __global uint *histogram, float gain)
{
    __local float tile[8][9];
    const int2 at = (int2)(get_global_id(0), get_global_id(1)), size = get_image_dim(src);
    const float4 own = read_imagef(src, edge, at), soft = blur_row(src, at);
    tile[get_local_id(1)][get_local_id(0)] = luma(own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (any(at >= size)) return;
    float4 result = clamp(mix(soft, own, gain), 0.0f, 1.0f);
    result.xyz = isnan(result.zyx) ? own.s012 : pow(result.xyz, (float3)(FIRST(2.2f, 1, 2)));
    result.hi = select(result.odd, own.even, result.lo > 0.5f);
    write_imagef(dst, at, result);
    const uchar4 bytes = convert_uchar4_sat_rte(result * 255.0f);
    vstore4(bytes >> 1 | (uchar)1, at.y * size.x + at.x, grey);
    atomic_inc(histogram + min(CONVERT(tile[0][at.x & 7] * 256, int), 255));
    atomic_add(&histogram[256], as_uint(bytes) & 0xffu);
}
