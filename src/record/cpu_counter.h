/* The CPU clock for users who may count the kernel: perf's task-clock, at any rate.  A thread that
   it cannot serve, or not truly, is left to the timer.  */
#ifndef MLFILT_RECORD_CPU_COUNTER_H
#define MLFILT_RECORD_CPU_COUNTER_H

#include "record/tap.h"

/* Both taps count all of the thread's time, and are set to overflow together.  The one for the side
   where the thread then is sends its signal.  */
struct thread_counter {
    int user_tap, kernel_tap;
    uint64_t next; /* the count at which a sample is due */
    uint64_t stops_at_look;
    uint64_t count_at_check, running_at_check, sleeps_at_check;
};

extern const struct sampler cpu_counter;

/* 0 if this side can be counted, or else an errno value.  */
int cpu_counter_try(enum tap_side side);

#endif
