/* Says what a picture shows. The network is compiled in; its weights are read from a file. */
#include "net.h"

#include <stb_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 224, CLASSES = 1000, SHOWN = 3 };

/* The whole file with a zero after it, or NULL. */
static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    const long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = length < 0 ? NULL : calloc((size_t)length + 1, 1);
    *size = bytes && fseek(file, 0, SEEK_SET) == 0 ? fread(bytes, 1, (size_t)length, file) : 0;
    if (!bytes) perror(path);
    if (file) fclose(file);
    return bytes;
}

/* Scales the picture's central square to SIDE x SIDE, with 4 x 4 samples for each pixel. */
static bool load_picture(const char *path, unsigned char *out)
{
    int width = 0, height = 0;
    unsigned char *pixels = stbi_load(path, &width, &height, NULL, 3);
    if (!pixels) {
        fprintf(stderr, "%s: %s\n", path, stbi_failure_reason());
        return false;
    }
    const long side = width < height ? width : height;
    for (long i = 0; i < 3L * SIDE * SIDE; i++) {
        int sum = 0;
        for (long sample = 0; sample < 16; sample++) {
            const long x = (width - side) / 2 + (i / 3 % SIDE * 4 + sample % 4) * side / SIDE / 4;
            const long y = (height - side) / 2 + (i / 3 / SIDE * 4 + sample / 4) * side / SIDE / 4;
            sum += pixels[(y * width + x) * 3 + i % 3];
        }
        out[i] = (unsigned char)((sum + 8) / 16);
    }
    stbi_image_free(pixels);
    return true;
}

static bool classify(kiln_weights weights, const unsigned char *picture, float *probabilities)
{
    net_resnet18_args args = net_resnet18_defaults();
    args.weights = weights;
    args.picture = (kiln_tensor){.type = KILN_U8, .rank = 3, .shape = {SIDE, SIDE, 3}};
    args.probabilities = (kiln_tensor){.rank = 1, .shape = {CLASSES}};

    kiln_context *ctx = NULL;
    kiln_status status = kiln_context_create(&(kiln_context_desc){0}, &ctx);
    if (!status) status = kiln_tensor_alloc(ctx, &args.picture);
    if (!status) status = kiln_tensor_alloc(ctx, &args.probabilities);
    if (!status) status = kiln_tensor_write(ctx, &args.picture, picture, (size_t)3 * SIDE * SIDE);
    if (!status) status = net_resnet18(ctx, &args);
    if (!status)
        status = kiln_tensor_read(ctx, &args.probabilities, probabilities, CLASSES * sizeof(float));
    if (status) fprintf(stderr, "%s\n", kiln_error_message());
    kiln_tensor_free(&args.picture);
    kiln_tensor_free(&args.probabilities);
    kiln_context_destroy(ctx);
    return status == KILN_OK;
}

/* `labels` has a line for each class. */
static void print_best(float *probabilities, const char *labels)
{
    for (int place = 0; place < SHOWN; place++) {
        int best = 0;
        for (int i = 1; i < CLASSES; i++)
            if (probabilities[i] > probabilities[best]) best = i;
        const char *label = labels;
        for (int i = 0; i < best && strchr(label, '\n'); i++) label = strchr(label, '\n') + 1;
        printf("%5.1f%%  %.*s\n", 100 * probabilities[best], (int)strcspn(label, "\r\n"), label);
        probabilities[best] = -1;
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s PICTURE\n", argv[0]);
        return 2;
    }
    static unsigned char picture[3 * SIDE * SIDE];
    static float probabilities[CLASSES];
    size_t size = 0;
    char *labels = read_file(LABELS, &size), *weights = read_file(WEIGHTS, &size);
    const bool done = labels && weights && load_picture(argv[1], picture) &&
                      classify((kiln_weights){weights, size}, picture, probabilities);
    if (done) print_best(probabilities, labels);
    free(labels);
    free(weights);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
