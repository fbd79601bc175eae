/* The code of MLton's C generator, from the files that "-keep g" leaves beside the program.
   The only symbols are chunks: C functions that each hold blocks of any ML functions.  */
#ifndef MLFILT_MAPMAKER_MLTON_CHUNKS_H
#define MLFILT_MAPMAKER_MLTON_CHUNKS_H

#include "mapmaker/mlton/code.h"

bool has_chunks(const struct binary *binary);
/* Fill an all-zero CODE.  If the files are missing or from another compile, say so and leave it
   without labels.  Reports a failure to read them.  */
bool chunks_read(struct code *code, struct binary *binary);

#endif
