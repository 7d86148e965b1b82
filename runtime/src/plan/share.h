/* Memory for scratch and intermediates, which share it by lifetime. */
#ifndef KILN_SHARE_H
#define KILN_SHARE_H

#include "plan.h"

kiln_status kiln_share_memory(kiln_plan *plan, kiln_plan *old);

#endif
