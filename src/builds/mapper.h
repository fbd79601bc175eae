/* Runs mlmap.  Binaries are read in a process of its own because libbfd trusts its input, and
   because loading it and libdw would double the time that the filter takes to start.  */
#ifndef MLFILT_BUILDS_MAPPER_H
#define MLFILT_BUILDS_MAPPER_H

#include "base/child.h"
#include "map/map.h"

/* With ONLY_ML, a binary without ML code gets no map.  Reports a failure.  */
bool mapper_start(struct child *mlmap, const char *program, bool only_ml);
/* The map, or NULL.  What mlmap said is passed on.  */
struct map *mapper_finish(struct child *mlmap, const char *program);

#endif
