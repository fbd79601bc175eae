/* Runs mlmap.  Binaries are read in a process of its own because libbfd trusts its input, and
   because loading it and libdw would double the time that the filter takes to start.  */
#ifndef MLFILT_NAMES_MAPPER_H
#define MLFILT_NAMES_MAPPER_H

#include "base/buf.h"

/* The text of PROGRAM's map.  Reports a failure.  */
bool mapper_make_map(const char *program, struct buf *text);
/* False, silently, if PROGRAM is not a binary.  The id is empty if it has none.  */
bool mapper_build_id(const char *program, struct buf *id);

#endif
