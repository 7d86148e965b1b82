/* Stands in for a camera: a 12-bit RGGB sensor that looks at bars of known colours. */
#ifndef SCENE_H
#define SCENE_H

#include <stdint.h>

enum { WIDTH = 1280, HEIGHT = 720, BARS = 8, BLACK = 256 };

/* The sensor's calibration: gains take counts above BLACK to 1 for white, and the matrix takes
 * those colours to linear sRGB. */
extern const float sensor_gains[3], sensor_matrix[9];

/* One channel of a bar, in sRGB from 0 to 255. Frame 0 is mostly red, 1 green and 2 blue. */
int scene_colour(int frame, int bar, int channel);
/* Fills the row `y` with WIDTH counts. */
void scene_expose(int frame, int y, uint16_t *row);

#endif
