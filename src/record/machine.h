/* What went on beside the program.  A comparison needs it to judge the program's times.  */
#ifndef MLFILT_RECORD_MACHINE_H
#define MLFILT_RECORD_MACHINE_H

#include <stdint.h>

struct machine_times {
    uint64_t own;       /* the tracer's CPU time, in nanoseconds */
    uint64_t idle, all; /* of all processors together, in ticks; 0 if they are not known */
};

struct machine_times machine_times_now(void);
/* How busy the processors but one were, in percent.  */
uint32_t machine_load(struct machine_times start, struct machine_times end);

#endif
