/* Runs mlmap.  Binaries are read in a process of its own because libbfd trusts its input, and
   because loading it and libdw would double the time that the filter takes to start.  */
#ifndef MLFILT_NAMES_MAPPER_H
#define MLFILT_NAMES_MAPPER_H

#include "map/map.h"
#include "names/child.h"

/* With ONLY_ML, a binary without ML code gets no map.  Reports a failure.  */
bool mapper_start(struct child *mlmap, const char *program, bool only_ml);
/* The map, or NULL.  What mlmap said is passed on.  */
struct map *mapper_finish(struct child *mlmap, const char *program);

#endif
