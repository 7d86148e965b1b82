#include "demo.h"
#include "filters.h"

#include <math.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEIGHT = 200, WIDTH = 300 };
static float image[HEIGHT][WIDTH][3], edges[HEIGHT][WIDTH];

/* Blends a colour into a pixel that lies `depth` pixels inside a shape. */
static void paint(float *pixel, double depth, double red, double green, double blue)
{
    const double cover = fmin(fmax(depth + 0.5, 0), 1), colour[] = {red, green, blue};
    for (int c = 0; c < 3; c++) pixel[c] += (float)(cover * (colour[c] - pixel[c]));
}

/* A kiln at sunset. */
static void draw(float *pixel, double x, double y)
{
    paint(pixel, 1, 0.3 + y / 240, 0.4 + y / 600, 0.8 - y / 400);
    paint(pixel, 26 - hypot(x - 240, y - 62), 1, 0.95, 0.6);
    paint(pixel, y - 125 - 14 * sin(x / 38), 0.3, 0.42, 0.4);
    for (int puff = 0; puff < 3; puff++)
        paint(pixel, 7 + 3 * puff - hypot(x - 118 - 22 * puff, y - 34 + 7 * puff), 0.95, 0.95, 1);
    const double wall = fmax(62 - hypot(x - 110, y - 158), fmin(13 - fabs(x - 110), y - 48));
    paint(pixel, wall, 0.45, 0.25, 0.2);
    const double mortar = fmin(fmod(y, 12), fmod(x + 12 * floor(y / 12), 24));
    paint(pixel, fmin(wall - 2, mortar - 1.5), 0.72, 0.33, 0.22);
    const double door = hypot(x - 110, fmin(y - 152, 0));
    paint(pixel, 24 - door, 0.12, 0.06, 0.05);
    paint(pixel, 12 - hypot(x - 110, (y - 170) / 2), 1, 0.7, 0.1);
    paint(pixel, y - 176, 0.16, 0.24, 0.16);
}

static int clamp(int value, int size)
{
    return value < 0 ? 0 : value < size ? value : size - 1;
}

static double reference(int x, int y, double gain)
{
    double squared = 0;
    for (int c = 0; c < 3; c++) {
        double gx = 0, gy = 0;
        for (int d = -1; d <= 1; d++) {
            const int row = clamp(y + d, HEIGHT), column = clamp(x + d, WIDTH), weight = d ? 1 : 2;
            gx +=
                weight * (image[row][clamp(x + 1, WIDTH)][c] - image[row][clamp(x - 1, WIDTH)][c]);
            gy += weight *
                  (image[clamp(y + 1, HEIGHT)][column][c] - image[clamp(y - 1, HEIGHT)][column][c]);
        }
        squared += gx * gx + gy * gy;
    }
    return tanh(gain * sqrt(squared));
}

static void save_side_by_side(const char *path)
{
    static unsigned char both[HEIGHT][2 * WIDTH][3];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            for (int c = 0; c < 3; c++) {
                both[y][x][c] = (unsigned char)lround(255 * fmin(image[y][x][c], 1));
                both[y][WIDTH + x][c] = (unsigned char)lround(255 * edges[y][x]);
            }
        }
    }
    if (stbi_write_png(path, 2 * WIDTH, HEIGHT, 3, both, 0)) return;
    perror(path);
    exit(EXIT_FAILURE);
}

/* The same calls on every back end. */
static void find_edges(kiln_context *ctx)
{
    filters_edges_args args = filters_edges_defaults();
    args.image = (kiln_tensor){.rank = 3, .shape = {HEIGHT, WIDTH, 3}};
    upload(ctx, &args.image, image, sizeof image);
    check(filters_edges_validate(&args));
    check(kiln_tensor_alloc(ctx, &args.edges));

    kiln_op *op;
    check(filters_edges_prepare(ctx, &args, &op));
    check(kiln_op_run(op, NULL));
    check(kiln_tensor_read(ctx, &args.edges, edges, sizeof edges));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            expect_near(edges[y][x], reference(x, y, args.gain), "edges");

    kiln_op_info info;
    check(kiln_op_get_info(op, &info));
    printf("result checked on %s\n", kiln_context_get_info(ctx)->device->name);
    for (size_t i = 0; i < info.dispatch_count; i++) {
        kiln_dispatch_info dispatch;
        check(kiln_op_get_dispatch(op, i, &dispatch));
        printf("           dispatch %zu of %zu: %s\n", i + 1, info.dispatch_count, dispatch.steps);
    }
    kiln_op_destroy(op);
    kiln_tensor_free(&args.image);
    kiln_tensor_free(&args.edges);
}

static void try_backend(kiln_backend backend, const char *name)
{
    printf("  %-8s ", name);
    kiln_context *ctx = NULL;
    if (!kiln_table_for(&filters_edges_table, backend))
        printf("not run: Kiln was built without it; `./bootstrap install` adds what it needs\n");
    else if (kiln_context_create(&(kiln_context_desc){.backend = backend}, &ctx) != KILN_OK)
        printf("not run: %s\n", kiln_error_message());
    else
        find_edges(ctx);
    kiln_context_destroy(ctx);
}

void show_edges(const char *png_path)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) draw(image[y][x], x, y);
    printf("\nedges.yaml, drawn in %s\n", png_path);
    try_backend(KILN_BACKEND_OPENCL, "OpenCL");
    try_backend(KILN_BACKEND_GLES, "GLES");
    try_backend(KILN_BACKEND_VULKAN, "Vulkan");
    save_side_by_side(png_path);
}
