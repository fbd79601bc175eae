/* A copy of a program whose symbols and debug information have the source names.  Each call
   reports its failure, and then leaves no file.  */
#ifndef MLFILT_COPY_NAMED_COPY_H
#define MLFILT_COPY_NAMED_COPY_H

#include "elf/binary.h"

struct copy_request {
    struct binary *binary; /* which is open */
    struct map *map;       /* its own */
    bool has_new_map;      /* MAP was made anew, whether or not the program carries one */
};

/* Replace the file at PATH, all at once.  */
bool named_copy_write(const struct copy_request *request, const char *path);
/* Put a copy into perf's cache of builds, and say how to undo that.  */
bool named_copy_cache(const struct copy_request *request);

#endif
