/* Runs mlmap.  Binaries are read in a process of its own because libbfd trusts its input, and
   because loading it and libdw would double the time that the filter takes to start.  */
#ifndef MLFILT_BUILDS_MAPPER_H
#define MLFILT_BUILDS_MAPPER_H

#include "map/map.h"

/* The map of PROGRAM, or NULL.  With ONLY_ML, a binary without ML code gets none.  What mlmap says
   is passed on.  */
struct map *mapper_run(const char *program, bool only_ml);

#endif
