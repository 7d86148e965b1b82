/* Carries a job's values into its args struct and onto the device. */
#ifndef KILN_PROGRAMS_KILN_RUN_OBJECTS_H
#define KILN_PROGRAMS_KILN_RUN_OBJECTS_H

#include "programs/kiln-run/job.h"

/* Stores scalars, uploads inputs, validates, and makes memory for the outputs. */
bool bind_values(job *j);
/* The shape of a kiln_tensor, kiln_buffer or kiln_texture. */
array_shape object_shape(const kiln_arg *arg, const void *field);

#endif
