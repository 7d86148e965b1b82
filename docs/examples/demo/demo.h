#ifndef DEMO_H
#define DEMO_H

#include "kiln.h"

/* Each of these ends the program on a failure, or on a wrong result. */
void check(kiln_status status);
void expect_near(double value, double expected, const char *what);
void upload(kiln_context *ctx, kiln_tensor *tensor, const void *data, size_t size);

void show_matmul(kiln_context *ctx);
void show_edges(const char *png_path);

#endif
