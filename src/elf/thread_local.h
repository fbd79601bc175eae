/* Where a program's own thread-local variables lie, on x86-64.  */
#ifndef MLFILT_ELF_THREAD_LOCAL_H
#define MLFILT_ELF_THREAD_LOCAL_H

#include "elf/binary.h"

/* How far below the thread pointer the variable NAME starts, or 0 if PROGRAM has none.  */
uint64_t thread_local_distance(const struct binary *program, const char *name);

#endif
