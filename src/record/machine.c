#include "record/machine.h"

#include "base/span.h"
#include "record/now.h"

#include <stdio.h>
#include <unistd.h>

/* In the first line of /proc/stat, after its name.  The later columns repeat a part of these.  */
enum { IDLE_COLUMN = 3, IO_WAIT_COLUMN = 4, COLUMN_COUNT = 8, LINE_SIZE = 256 };

struct machine_times machine_times_now(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    struct machine_times times = {.own = from_timespec(used)};
    char line[LINE_SIZE];
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return times;
    struct span rest = fgets(line, sizeof line, file) ? span_of(line) : NO_TEXT;
    fclose(file);
    span_take_word(&rest);
    uint64_t ticks;
    for (int i = 0; i < COLUMN_COUNT && span_to_number(span_take_word(&rest), 10, &ticks); i++) {
        times.all += ticks;
        times.idle += i == IDLE_COLUMN || i == IO_WAIT_COLUMN ? ticks : 0;
    }
    return times;
}

uint32_t machine_load(struct machine_times start, struct machine_times end)
{
    uint64_t count = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN), all = excess(end.all, start.all);
    uint64_t others = all - all / count;
    return others ? (uint32_t)(100 * excess(others, excess(end.idle, start.idle)) / others) : 0;
}
