/* Ties a program's code to a dump.  Every compile numbers its labels from 0, so another's dump
   fits by name and means nothing; most of the work is to notice that.  */
#ifndef MLFILT_MAPMAKER_MLTON_MATCH_H
#define MLFILT_MAPMAKER_MLTON_MATCH_H

#include "mapmaker/mlton/code.h"
#include "mapmaker/mlton/dump.h"

/* Set each label's block and each function's frame.  Reports a dump that is not the program's.  */
bool match_dump(struct code *code, struct binary *binary, const struct dump *dump);

#endif
