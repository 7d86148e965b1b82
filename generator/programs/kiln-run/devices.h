/* The back ends and devices that a command line may name. */
#ifndef KILN_PROGRAMS_KILN_RUN_DEVICES_H
#define KILN_PROGRAMS_KILN_RUN_DEVICES_H

#include "programs/kiln-run/job.h"

/* Each kiln_backend, and then "any". */
extern const name_set backend_choices;

enum { BACKEND_UNSET = -1 };

/* Takes the back end from the device's name, if that has one. Replaces "any" with the first that
 * can serve the request, and with `tell` says which that is. */
bool settle_backend(job_request *request, bool tell);
/* `kiln-run devices`. Returns the status to exit with. */
int devices_main(int argc, char **argv);

#endif
