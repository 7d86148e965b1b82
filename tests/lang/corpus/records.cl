typedef enum shape { SPHERE, BOX = 4, PLANE, SHAPE_COUNT } shape;
typedef struct ray { float3 origin, direction; } ray;
typedef union { float4 all; float each[4]; uint bits[4]; } lanes;
struct body {
    shape kind;
    struct { float3 centre; float radius; } bound;
    unsigned short material[2];
};
typedef float matrix[2][2];

__constant struct body ground = {PLANE, {{0.0f, -1.0f, 0.0f}, 1e3f}, {0, 1}};
__constant char order[] = {2, 0, 1};

float hit(const ray *r, struct body b, bool *inside);

uint next_random(uint2 *state)
{
    const ulong wide = upsample(state->x, (*state).y) * 6364136223846793005UL + 1;
    *state = as_uint2(wide);
    return rotate((uint)(wide >> 27), state->y % 32u);
}

float hit(const ray *r, struct body b, bool *inside)
{
    const float3 to = b.bound.centre - r->origin;
    float along = dot(to, normalize(r->direction)), gap;
    switch (b.kind) {
    case SPHERE:
        gap = length(cross(to, r->direction));
        *inside = gap < b.bound.radius;
        break;
    case BOX:
    case PLANE: return fmax(along, 0.0f);
    default: goto miss;
    }
    if (*inside) return along - sqrt(fabs(b.bound.radius - gap));
miss:
    return INFINITY;
}

__kernel void trace(__global const struct body *bodies, int count, __global float *out,
                    __global half *halves, __local int *shared)
{
    ray r = {.origin = (float3)(0), .direction = (float3)(1, (float2)(0.5f))};
    lanes nearest = {(float4){FLT_MAX, 0, 0, 0}};
    matrix turn = {{0, 1}, {-1, 0}};
    uint2 state = (uint2)(get_global_id(0), sizeof(struct body));
    int i = 0, seen[SHAPE_COUNT] = {0};
    bool inside = false;
    do {
        __global const struct body *b = bodies + i;
        if (b->material[1] == 0xffff || !(next_random(&state) & 1)) continue;
        else if (i > count / 2) seen[b->kind] += vec_step(r.origin);
        else nearest.each[order[i % 3]] = hit(&r, i ? *b : ground, &inside) * turn[i & 1][0];
    } while (++i < count && seen[SPHERE] < 100);
    while (count--) shared[count] = (int)nearest.bits[count & 3] ^ ~count;
    float cosine, sine = sincos(vload_half(i, halves), &cosine);
    const float8 both = shuffle2(nearest.all, (float4)(sine, cosine, -sine, 1), (uint8)(1));
    vstore_half4_rtz(both.s7531, 0, halves);
    *(__global float4 *)out = fract(nearest.all, &nearest.all);
    event_t copied = async_work_group_copy((__local float *)shared, out, 4, 0);
    wait_group_events(1, &copied);
    printf("%d\n", (i++, abs(i)));
}
