/* Finds which compiler made a binary, and has that compiler's folder write its map.  */
#ifndef MLFILT_IMAGE_MAKE_MAP_H
#define MLFILT_IMAGE_MAKE_MAP_H

#include "image/map_writer.h"

/* Call binary_read_symbols first.  DUMP is MLton's, or NULL.  Reports a failure.  */
bool make_map(struct binary *binary, const char *dump, struct map_writer *writer);

#endif
