/* Files and folders that are removed when the program ends, by exit or by a signal that it can
   catch.  */
#ifndef MLFILT_BASE_TEMPORARY_H
#define MLFILT_BASE_TEMPORARY_H

#include <stdbool.h>

/* Make a file whose name starts with PATH, and set *NAME.  Gives its descriptor, or -1 and sets
   errno.  */
int temporary_file(const char *path, const char **name);
/* Give such a file the name PATH, under which it stays.  NAME lapses.  A failure sets errno.  */
bool temporary_keep(const char *name, const char *path);

/* Make a folder in $TMPDIR whose name starts with START, and give the path of a file LEAF that may
   be put into it.  A failure gives NULL and sets errno.  */
const char *temporary_path(const char *start, const char *leaf);

#endif
