/* Events as perf spells them: "page-faults", "L1-dcache-load-misses", "r01c2",
   "syscalls:sys_enter_write", each with ":u" or ":k" after it if wanted.  */
#ifndef MLFILT_RECORD_EVENT_NAMES_H
#define MLFILT_RECORD_EVENT_NAMES_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_KINDS_OF_CORE = 3 };

/* Set the type, the config and the exclusions of an all-zero EVENT.  Reports a failure.  */
bool event_parse(const char *name, struct perf_event_attr *event);
/* On a hybrid CPU, one of the processor's events counts on one kind of core only.  Fill in the
   events that together count EVENT on all, and give their number.  */
size_t event_for_each_core(const struct perf_event_attr *event,
                           struct perf_event_attr for_cores[MOST_KINDS_OF_CORE]);

#endif
