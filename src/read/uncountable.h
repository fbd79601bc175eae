/* Tells input that has no samples to add by its signs.  Each gives what to do instead, or NULL.  */
#ifndef MLFILT_READ_UNCOUNTABLE_H
#define MLFILT_READ_UNCOUNTABLE_H

#include "base/span.h"

/* For the first bytes of the input.  */
const char *uncountable_encoding(struct span start);
/* For a line that is no part of a table or sample.  */
const char *uncountable_line(struct span text);

#endif
