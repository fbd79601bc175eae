/* Readable paths such as "Shapes.Vec.(+.).(fun)", whose parts may themselves hold dots.  */
#ifndef MLFILT_LANGUAGES_PATH_H
#define MLFILT_LANGUAGES_PATH_H

#include "base/span.h"

/* Take the first part, with its brackets, and the dot after it.  */
struct span path_take_part(struct span *path);
struct span path_last_part(struct span path);
/* The capitalised parts that PATH starts with, short of its last.  */
struct span path_module(struct span path);
/* PART without the brackets around an operator or "(fun)".  */
struct span path_unbracket(struct span part);

#endif
