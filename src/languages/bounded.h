/* libiberty's demanglers, held to limits.  A symbol of a hundred bytes can stand for gigabytes,
   or keep them busy for years while they print nothing.  */
#ifndef MLFILT_LANGUAGES_BOUNDED_H
#define MLFILT_LANGUAGES_BOUNDED_H

#include "languages/native.h"

/* FLAGS are libiberty's, with one style.  OUT may have been added to whatever the result.  The
   first call takes SIGVTALRM and its timer for the rest of the run.  */
enum native_result demangle_bounded(const char *symbol, int flags, struct buf *out);

#endif
