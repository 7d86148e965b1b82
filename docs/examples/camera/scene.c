#include "scene.h"

#include <math.h>

/* Each channel takes a tenth from both others, which the matrix undoes. */
const float sensor_matrix[9] = {9 / 7.0F,  -1 / 7.0F, -1 / 7.0F, -1 / 7.0F, 9 / 7.0F,
                                -1 / 7.0F, -1 / 7.0F, -1 / 7.0F, 9 / 7.0F};
const float sensor_gains[3] = {1 / 1900.0F, 1 / 3800.0F, 1 / 2400.0F};

int scene_colour(int frame, int bar, int channel)
{
    static const uint8_t bars[BARS][3] = {{240, 240, 240}, {220, 50, 40}, {230, 140, 60},
                                          {180, 60, 120},  {70, 160, 90}, {250, 90, 80},
                                          {60, 90, 170},   {50, 50, 50}};
    return bars[bar][(channel + 3 - frame % 3) % 3];
}

static double light(int frame, int bar, int channel)
{
    return pow((scene_colour(frame, bar, channel) / 255.0 + 0.055) / 1.055, 2.4);
}

void scene_expose(int frame, int y, uint16_t *row)
{
    for (int bar = 0; bar < BARS; bar++) {
        const double all = light(frame, bar, 0) + light(frame, bar, 1) + light(frame, bar, 2);
        for (int odd = 0; odd < 2; odd++) {
            const int channel = y % 2 + odd;
            const double seen = 0.7 * light(frame, bar, channel) + 0.1 * all;
            for (int x = bar * WIDTH / BARS + odd; x < (bar + 1) * WIDTH / BARS; x += 2)
                row[x] = (uint16_t)(BLACK + seen / sensor_gains[channel] + 0.5);
        }
    }
}
