/* Finds the ML runtime of a process.  A build runs the same few programs many times, so each file
   is read once.  All zeros is an empty list.  */
#ifndef MLFILT_RECORD_HEAP_PROGRAMS_H
#define MLFILT_RECORD_HEAP_PROGRAMS_H

#include "heap/runtime.h"
#include "record/errand.h"

typedef ARRAY(struct known_program) known_programs;

/* That of the thread's program, whose kind may be RUNTIME_NONE, or NULL if it cannot be read.
 *BIAS is what the process adds to the file's addresses.  */
const struct heap_runtime *heap_programs_find(known_programs *programs, struct tracer *tracer,
                                              struct thread *thread, uint64_t *bias);
void heap_programs_free(known_programs *programs);

#endif
