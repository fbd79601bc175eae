/* Events as perf spells them: "page-faults", "L1-dcache-load-misses", "r01c2",
   "syscalls:sys_enter_write", each with ":u" or ":k" after it if wanted.  */
#ifndef MLFILT_RECORD_EVENT_NAMES_H
#define MLFILT_RECORD_EVENT_NAMES_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* Set the type, the config and the exclusions of an all-zero EVENT.  Reports a failure.  */
bool event_parse(const char *name, struct perf_event_attr *event);

#endif
