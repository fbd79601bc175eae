/* The last line of a profiler's text, if it has no line ending, was either saved so or cut short.
 */
#ifndef MLFILT_FORMATS_LAST_LINE_H
#define MLFILT_FORMATS_LAST_LINE_H

#include "names/resolver.h"

/* Whether TEXT ends in what could be the start of a longer symbol of the maps.  IMAGE, which may be
   empty, is one whose map should be among them.  */
bool last_line_is_in_doubt(struct span text, struct span image, struct resolver *resolver);

#endif
