/* An array of pointers that the compiler put in the program's data.  */
#ifndef MLFILT_MAPMAKER_MLTON_POINTERS_H
#define MLFILT_MAPMAKER_MLTON_POINTERS_H

#include "elf/binary.h"

struct pointers {
    const struct binary *binary;
    struct span bytes;
    size_t width, count;
};

/* False if there is no such symbol, or the file does not hold all of it.  */
bool pointers_find(struct pointers *out, struct binary *binary, const char *name);
/* INDEX must be below the count.  */
uint64_t pointers_at(const struct pointers *pointers, size_t index);

#endif
