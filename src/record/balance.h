/* Squares a finished recording with the kernel's own count, thread by thread.  What no sample
   stands for becomes [not sampled], and is never spread over other code.  Where chance gave a
   thread more samples than it has time for, they are thinned out evenly, which keeps its shares. */
#ifndef MLFILT_RECORD_BALANCE_H
#define MLFILT_RECORD_BALANCE_H

#include "record/recording.h"

/* PERIOD is what a sample weighs, or 0 if each weighs what was counted since the last.  Short
   threads of one program and name are squared together, as each has too few samples for it.  */
void balance_event(struct live_recording *recording, uint32_t event, uint64_t period);

#endif
