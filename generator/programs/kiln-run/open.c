#include "programs/kiln-run/open.h"

#include "programs/kiln-run/assign.h"
#include "programs/kiln-run/formats.h"
#include "programs/kiln-run/objects.h"

bool job_open(const job_request *request, job *out)
{
    return job_create(request, out) && assign_values(out) && choose_formats(out) &&
           bind_values(out);
}
