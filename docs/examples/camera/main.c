/* Develops raw frames into NV12 and a preview, and gives the NV12 to a network. Checks each frame,
 * and leaves the last as frame.nv12 and preview.ppm. */
#include "camera_ops.h"
#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Cameras and encoders pad their rows. */
enum { FRAMES = 3, RAW_PITCH = 2 * WIDTH + 64, NV12_PITCH = WIDTH + 256 };

static const char *const classes[] = {"red", "green", "blue"};

static void require(bool holds, const char *fault)
{
    if (holds) return;
    fprintf(stderr, "%s\n", fault);
    exit(EXIT_FAILURE);
}

static void check(kiln_status status)
{
    require(status == KILN_OK, kiln_error_message());
}

static kiln_weights read_weights(void)
{
    static char bytes[1 << 16];
    FILE *file = fopen(WEIGHTS, "rb");
    require(file, "cannot open " WEIGHTS);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    require(feof(file), "cannot read all of " WEIGHTS);
    fclose(file);
    return (kiln_weights){bytes, size};
}

static void allocate(kiln_context *context, kiln_tensor *picture, size_t pitch)
{
    check(kiln_tensor_set_pitch(picture, pitch));
    check(kiln_tensor_alloc(context, picture));
}

static camera_ops_develop_args describe_frames(kiln_context *context)
{
    camera_ops_develop_args args = camera_ops_develop_defaults();
    args.raw = (kiln_tensor){.type = KILN_U16, .rank = 3, .shape = {HEIGHT, WIDTH, 1}};
    args.black = BLACK;
    memcpy(args.gains, sensor_gains, sizeof args.gains);
    memcpy(args.matrix, sensor_matrix, sizeof args.matrix);
    check(camera_ops_develop_validate(&args)); /* Gives the outputs their shapes and types. */
    allocate(context, &args.raw, RAW_PITCH);
    allocate(context, &args.luma, NV12_PITCH);
    allocate(context, &args.chroma, NV12_PITCH);
    check(kiln_tensor_alloc(context, &args.preview));
    return args;
}

static uint8_t *pixel_at(const kiln_mapping *picture, int x, int y)
{
    return (uint8_t *)picture->data + y * picture->row_bytes + x * picture->pixel_bytes;
}

/* The frame is written in place, with no copy where the device shares the host's memory. */
static void capture(kiln_context *context, const kiln_tensor *raw, int frame)
{
    kiln_mapping rows;
    check(kiln_tensor_map(context, raw, KILN_MAP_WRITE, &rows));
    for (int y = 0; y < HEIGHT; y++) scene_expose(frame, y, (uint16_t *)pixel_at(&rows, 0, y));
    check(kiln_unmap(&rows));
}

/* The middle of each bar must have the colour that the sensor saw. */
static void check_bars(int frame, const kiln_mapping *luma, const kiln_mapping *chroma,
                       const kiln_mapping *preview)
{
    for (int bar = 0; bar < BARS; bar++) {
        const int x = (2 * bar + 1) * WIDTH / BARS / 2, y = HEIGHT / 2;
        const uint8_t *uv = pixel_at(chroma, x / 2, y / 2),
                      *shown = pixel_at(preview, x / 2, y / 2);
        const double gray = 1.1644 * (*pixel_at(luma, x, y) - 16), u = uv[0] - 128, v = uv[1] - 128;
        const double decoded[] = {gray + 1.7927 * v, gray - 0.2132 * u - 0.5329 * v,
                                  gray + 2.1124 * u};
        for (int c = 0; c < 3; c++) {
            require(abs(shown[c] - scene_colour(frame, bar, c)) <= 1, "the preview is wrong");
            require(fabs(decoded[c] - scene_colour(frame, bar, c)) <= 3, "the NV12 is wrong");
        }
    }
}

static void save(const char *path, const char *mode, const char *header,
                 const kiln_mapping *picture, int width, int height)
{
    FILE *file = fopen(path, mode);
    bool saved = file && fputs(header, file) >= 0;
    for (int y = 0; saved && y < height; y++)
        saved = fwrite(pixel_at(picture, 0, y), (size_t)(width * picture->pixel_bytes), 1, file);
    require(saved && fclose(file) == 0, "cannot save the frame");
}

static void show(kiln_context *context, const camera_ops_develop_args *args, int frame)
{
    kiln_mapping luma, chroma, preview;
    check(kiln_tensor_map(context, &args->luma, KILN_MAP_READ, &luma));
    check(kiln_tensor_map(context, &args->chroma, KILN_MAP_READ, &chroma));
    check(kiln_tensor_map(context, &args->preview, KILN_MAP_READ, &preview));
    check_bars(frame, &luma, &chroma, &preview);
    if (frame == FRAMES - 1) {
        char header[32];
        snprintf(header, sizeof header, "P6 %d %d 255\n", WIDTH / 2, HEIGHT / 2);
        save("preview.ppm", "wb", header, &preview, WIDTH / 2, HEIGHT / 2);
        save("frame.nv12", "wb", "", &luma, WIDTH, HEIGHT);
        save("frame.nv12", "ab", "", &chroma, WIDTH / 2, HEIGHT / 2);
    }
    check(kiln_unmap(&luma));
    check(kiln_unmap(&chroma));
    check(kiln_unmap(&preview));
}

int main(void)
{
    kiln_context *context = NULL;
    check(kiln_context_create(&(kiln_context_desc){0}, &context));
    camera_ops_develop_args frames = describe_frames(context);
    camera_ops_recognise_args network = camera_ops_recognise_defaults();
    network.weights = read_weights();
    network.luma = frames.luma;
    network.chroma = frames.chroma;
    check(camera_ops_recognise_validate(&network));
    check(kiln_tensor_alloc(context, &network.scores));

    kiln_op *develop = NULL, *recognise = NULL;
    kiln_op_info info = {0};
    check(camera_ops_develop_prepare(context, &frames, &develop));
    check(camera_ops_recognise_prepare(context, &network, &recognise));
    check(kiln_op_get_info(develop, &info));
    printf("Raw to NV12 and a preview takes %zu dispatches\n", info.dispatch_count);

    for (int frame = 0; frame < FRAMES; frame++) {
        float scores[3];
        cl_event developed = NULL, scored = NULL;
        capture(context, &frames.raw, frame);
        check(kiln_op_run(develop, NULL));
        check(kiln_context_fence(context, &developed));
        check(kiln_op_run(recognise, NULL));
        check(kiln_tensor_read_async(context, &network.scores, scores, sizeof scores, &scored));

        /* Nothing above has waited. After this, an encoder could take the NV12. */
        check(kiln_event_wait(developed));
        show(context, &frames, frame);
        check(kiln_event_wait(scored));
        kiln_event_release(developed);
        kiln_event_release(scored);
        printf("Frame %d: %s %.4f, %s %.4f, %s %.4f\n", frame, classes[0], scores[0], classes[1],
               scores[1], classes[2], scores[2]);
        require(scores[frame] > 0.5F, "the network missed the frame's colour");
    }
    printf("Developed %d frames of %d x %d, result checked\n", FRAMES, WIDTH, HEIGHT);

    kiln_op_destroy(develop);
    kiln_op_destroy(recognise);
    kiln_tensor *const owned[] = {&frames.raw, &frames.luma, &frames.chroma, &frames.preview,
                                  &network.scores};
    for (size_t i = 0; i < sizeof owned / sizeof owned[0]; i++) kiln_tensor_free(owned[i]);
    kiln_context_destroy(context);
    return EXIT_SUCCESS;
}
