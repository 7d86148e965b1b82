/* Normalised images as tensors and as textures. */
#include "context.h"

#include <math.h>

enum { HEIGHT = 5, WIDTH = 7, MOST = HEIGHT * WIDTH * 8 };

static kiln_context *context;

typedef struct picture {
    kiln_tensor view;
    float values[MOST]; /* As kernels should see them. */
} picture;

static float white_of(kiln_type type)
{
    return type == KILN_UNORM8 ? 255 : 65535;
}

static void fetch(picture *p)
{
    const kiln_type type = p->view.type;
    union {
        uint8_t bytes[MOST];
        uint16_t shorts[MOST];
        float floats[MOST];
    } raw;
    OK(kiln_tensor_read(context, &p->view, &raw, bytes_of(&p->view)));
    for (int i = 0; i < kiln_tensor_count(&p->view); i++)
        p->values[i] =
            type == KILN_F32 ? raw.floats[i]
            : type == KILN_F16
                ? kiln_half_to_float(raw.shorts[i])
                : (float)(type == KILN_UNORM8 ? raw.bytes[i] : raw.shorts[i]) / white_of(type);
}

/* Random. Floats run from `low` to 1 more. */
static picture make(kiln_tensor view, kiln_type type, float low)
{
    picture p = {view, {0}};
    p.view.type = type;
    OK(kiln_tensor_alloc(context, &p.view));
    uint8_t *bytes = random_bytes(bytes_of(&p.view));
    for (size_t i = 0; type == KILN_F32 && i < bytes_of(&p.view); i += sizeof(float))
        memcpy(bytes + i, &(float){low + (float)random_below(1000) / 999}, sizeof(float));
    OK(kiln_tensor_write(context, &p.view, bytes, bytes_of(&p.view)));
    CHECK(holds(context, &p.view, bytes));
    free(bytes);
    fetch(&p);
    return p;
}

/* A driver may round a store either way when it is near a tie. */
static bool is_near(const picture *p, int i, float expected)
{
    const kiln_type type = p->view.type;
    if (type > KILN_TYPE_END) expected = fminf(fmaxf(expected, 0), 1);
    const float slack = type == KILN_F32   ? 2e-6F
                        : type == KILN_F16 ? 1e-3F
                                           : 0.61F / white_of(type);
    return fabsf(p->values[i] - expected) <= slack;
}

static float pixel_of(const picture *p, int x, int y, int channel)
{
    return p->values[(y * p->view.shape[1] + x) * p->view.shape[2] + channel];
}

/* In the first `width` columns. */
static float bilinear(const picture *p, int width, float x, float y, int channel)
{
    x = fminf(fmaxf(x, 0), (float)width - 1);
    y = fminf(fmaxf(y, 0), HEIGHT - 1);
    float sum = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < width; column++)
            sum += pixel_of(p, column, row, channel) * fmaxf(1 - fabsf(x - (float)column), 0) *
                   fmaxf(1 - fabsf(y - (float)row), 0);
    return sum;
}

static void resize(kiln_type from, kiln_type to, int channels)
{
    picture src = make(TENSOR(HEIGHT, WIDTH, channels), from, -0.25F);
    picture dst = make(TENSOR(4, 10, channels), to, 0);
    f_resize_args args = f_resize_defaults();
    args.src = src.view;
    args.dst = dst.view;
    args.height = 4, args.width = 10, args.mode = 1;
    OK(f_resize(context, &args));
    fetch(&dst);
    for (int i = 0; i < 40 * channels; i++) {
        const int column = i / channels % 10, row = i / channels / 10;
        const float x = ((float)column + 0.5F) * WIDTH / 10 - 0.5F,
                    y = ((float)row + 0.5F) * HEIGHT / 4 - 0.5F;
        CHECK(is_near(&dst, i, bilinear(&src, WIDTH, x, y, i % channels)));
    }
    kiln_tensor_free(&src.view);
    kiln_tensor_free(&dst.view);
}

static void ops_cross_between_images_and_dense(void)
{
    for (int channels = 1; channels <= 4; channels *= 2) {
        resize(KILN_UNORM8, KILN_F32, channels);
        resize(KILN_F32, KILN_UNORM16, channels);
        resize(KILN_UNORM16, KILN_UNORM8, channels);
    }
    resize(KILN_UNORM8, KILN_F16, 3);

    picture src = make(TENSOR(HEIGHT, WIDTH, 2), KILN_F32, -1.2F);
    picture dst = make(TENSOR(HEIGHT, WIDTH, 2), KILN_UNORM8, 0);
    f_neg_args args = {.src = src.view, .dst = dst.view};
    OK(f_neg(context, &args));
    fetch(&dst);
    for (int i = 0; i < HEIGHT * WIDTH * 2; i++) CHECK(is_near(&dst, i, -src.values[i]));

    args.dst = (kiln_tensor){0};
    OK(f_neg_validate(&args));
    CHECK(args.dst.storage == KILN_STORAGE_DENSE);
    args.dst = (kiln_tensor){.type = KILN_UNORM16};
    OK(f_neg_validate(&args));
    CHECK(args.dst.type == KILN_UNORM16 && args.dst.storage == KILN_STORAGE_SINGLE_IMAGE2D);
    args.dst.mem = dst.view.mem;
    REFUSED(f_neg(context, &args), KILN_ERR_ARGUMENT, "format is not 2 channels of unorm16");
    args.dst.type = KILN_U8;
    REFUSED(kiln_tensor_read(context, &args.dst, dst.values, 70), KILN_ERR_ARGUMENT, "of uchar");
    kiln_tensor_free(&src.view);
    kiln_tensor_free(&dst.view);
}

/* By the matrix of BT.601 for the limited range. */
static void a_cameras_planes_reach_the_display(void)
{
    static const float gains[3][2] = {{0, 1.596027F}, {-0.391762F, -0.812968F}, {2.017232F, 0}};
    picture luma = make(TENSOR(6, 10, 1), KILN_UNORM8, 0);
    picture chroma = make(TENSOR(3, 5, 2), KILN_UNORM8, 0);
    picture screen = make(TENSOR(6, 10, 4), KILN_UNORM8, 0);
    f_nv12_to_rgb_args args = f_nv12_to_rgb_defaults();
    args.luma = luma.view, args.chroma = chroma.view, args.dst = screen.view;
    args.channels = 4;
    OK(f_nv12_to_rgb(context, &args));
    fetch(&screen);
    for (int i = 0; i < 6 * 10 * 4; i++) {
        const int x = i / 4 % 10, y = i / 40, c = i % 4;
        float expected = c == 3 ? 1 : fmaxf(pixel_of(&luma, x, y, 0) * 255 - 16, 0) / 219;
        for (int j = 0; j < 2 && c < 3; j++)
            expected += gains[c][j] * (pixel_of(&chroma, x / 2, y / 2, j) - 128.0F / 255);
        CHECK(is_near(&screen, i, expected));
    }
    kiln_tensor_free(&luma.view);
    kiln_tensor_free(&chroma.view);
    kiln_tensor_free(&screen.view);
}

/* By (1, 2, 1) / 4 each way, with the picture mirrored about its edge pixels. */
static void blur(kiln_type from, kiln_type to, int channels)
{
    picture src = make(TENSOR(HEIGHT, WIDTH, channels), from, 0);
    picture dst = make(TENSOR(HEIGHT, WIDTH, channels), to, 0);
    f_gaussian_blur_args args = f_gaussian_blur_defaults();
    args.src = src.view, args.dst = dst.view;
    args.size = 3;
    OK(f_gaussian_blur(context, &args));
    fetch(&dst);
    for (int i = 0; i < HEIGHT * WIDTH * channels; i++) {
        float sum = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                const int x = WIDTH - 1 - abs(WIDTH - 1 - abs(i / channels % WIDTH + dx));
                const int y = HEIGHT - 1 - abs(HEIGHT - 1 - abs(i / channels / WIDTH + dy));
                sum += pixel_of(&src, x, y, i % channels) * (dx ? 1.0F : 2) * (dy ? 1.0F : 2) / 16;
            }
        CHECK(is_near(&dst, i, sum));
    }
    kiln_tensor_free(&src.view);
    kiln_tensor_free(&dst.view);
}

static void only_images_are_normalised(void)
{
    kiln_tensor view = TENSOR(HEIGHT, WIDTH);
    view.type = KILN_UNORM8;
    REFUSED(kiln_tensor_alloc(context, &view), KILN_ERR_ARGUMENT, "[H, W, 1 to 4]");
    kiln_buffer buffer = {.length = 4, .type = KILN_UNORM8};
    REFUSED(kiln_buffer_alloc(context, &buffer), KILN_ERR_ARGUMENT, "must be an image");
    f_linger_args args = {.src = buffer};
    REFUSED(f_linger_validate(&args), KILN_ERR_ARGUMENT, "src is unorm8, which counts as float");
}

static void a_pipeline_follows_the_size_and_the_format(void)
{
    f_fade_args args = {0};
    kiln_op *op;
    OK(kiln_op_create(context, &f_fade_table, NULL, &op));
    for (int turn = 0; turn < 2; turn++) {
        const int height = HEIGHT - turn;
        const kiln_type type = turn ? KILN_UNORM16 : KILN_UNORM8;
        picture src = make(TENSOR(height, WIDTH, 4), type, 0);
        picture mask = make(TENSOR(WIDTH, height, 1), KILN_F32, 0);
        args.picture = src.view;
        args.mask = mask.view;
        args.shown.type = type;
        OK(kiln_revalidate(&f_fade_table, &args));
        OK(kiln_tensor_alloc(context, &args.shown));
        OK(f_fade_update(op, &args));
        OK(kiln_op_run(op, NULL));
        picture shown = {args.shown, {0}};
        fetch(&shown);
        for (int i = 0; i < height * WIDTH * 4; i++)
            CHECK(is_near(&shown, i,
                          pixel_of(&src, i / 4 / height, i / 4 % height, i % 4) *
                              mask.values[i / 4]));
        kiln_tensor_free(&src.view);
        kiln_tensor_free(&mask.view);
        kiln_tensor_free(&args.shown);
    }
    kiln_op_destroy(op);
}

/* The views are narrower than their images, so the hardware's own edge would be wrong. */
static void textures_are_sampled(void)
{
    enum { POSITIONS = 200, NARROW = WIDTH - 2 };
    kiln_tensor stack = TENSOR(HEIGHT, WIDTH, 8);
    stack.storage = KILN_STORAGE_IMAGE2D_ARRAY;
    picture src = make(TENSOR(HEIGHT, WIDTH, 4), KILN_UNORM8, 0), layers = make(stack, KILN_F32, 0);
    float positions[POSITIONS][2], found[POSITIONS][4][4];
    for (int i = 0; i < 2 * POSITIONS; i++)
        positions[i / 2][i % 2] = (float)random_below(128) / 16 - 1.5F;
    kiln_buffer in = {.length = sizeof positions / 4}, out = {.length = sizeof found / 4};
    OK(kiln_buffer_alloc(context, &in));
    OK(kiln_buffer_alloc(context, &out));
    OK(kiln_buffer_write(context, &in, positions, sizeof positions));
    OK(f_sample(context, &(f_sample_args){{src.view.mem, NARROW, HEIGHT, 1, KILN_UNORM8},
                                          {layers.view.mem, NARROW, HEIGHT, 2, KILN_F32},
                                          {.mem = in.mem, .length = POSITIONS},
                                          {.mem = out.mem}}));
    OK(kiln_buffer_read(context, &out, found, sizeof found));
    for (int i = 0; i < POSITIONS; i++)
        for (int c = 0; c < 4; c++) {
            const float x = positions[i][0], y = positions[i][1];
            const bool inside = x >= 0 && x < NARROW && y >= 0 && y < HEIGHT;
            const float expected[] = {
                inside ? pixel_of(&src, (int)x, (int)y, c) : 0, bilinear(&src, NARROW, x, y, c),
                inside && i % 3 < 2 ? pixel_of(&layers, (int)x, (int)y, i % 3 * 4 + c) : 0,
                bilinear(&layers, NARROW, x, y, i % 2 * 4 + c)};
            for (int way = 0; way < 4; way++)
                CHECK(fabsf(found[i][way][c] - expected[way]) < 2e-6F);
        }
    kiln_buffer_free(&in);
    kiln_buffer_free(&out);
    kiln_tensor_free(&src.view);
    kiln_tensor_free(&layers.view);
}

int main(void)
{
    context = open_context();
    only_images_are_normalised();
    ops_cross_between_images_and_dense();
    a_pipeline_follows_the_size_and_the_format();
    a_cameras_planes_reach_the_display();
    blur(KILN_UNORM8, KILN_UNORM8, 4);
    blur(KILN_UNORM16, KILN_F32, 1);
    blur(KILN_F32, KILN_UNORM8, 2);
    textures_are_sampled();
    kiln_context_destroy(context);
    return 0;
}
