/* Writes an entry for each of a program's code symbols.  */
#ifndef MLFILT_IMAGE_MLTON_ENTRIES_H
#define MLFILT_IMAGE_MLTON_ENTRIES_H

#include "image/mlton/describe.h"

void write_entries(struct describer *describer, const struct binary *binary,
                   const struct code *code);

#endif
