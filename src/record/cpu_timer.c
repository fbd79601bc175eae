#include "record/cpu_timer.h"

#include "base/diag.h"
#include "base/proc.h"
#include "record/clock.h"
#include "record/syscall_repair.h"

#include <stdlib.h>
#include <unistd.h>

enum { STATE_FIELD = 3, CPU_FIELD = 39 };
/* A thread that has not slept for so many ticks is looked at only once in so many.  */
enum { BUSY_TICKS = 16 };

static struct span read_again(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size, 0);
    return (struct span){text, length < 0 ? 0 : (size_t)length};
}

/* The time is exact for a stopped thread, but lags for one that runs.  */
static void read_schedstat(struct thread_clock *clock)
{
    char text[80];
    struct span fields = span_without_newline(read_again(clock->schedstat, text, sizeof text));
    span_to_number(span_take_word(&fields), 10, &clock->used);
    span_to_number(span_drop_word(&fields), 10, &clock->turns);
}

static void read_stat(struct thread_clock *clock)
{
    char text[1024];
    struct span fields = read_again(clock->stat, text, sizeof text);
    const char *open = span_find(fields, '('), *close = span_find_last(fields, ')');
    clock->is_runnable = false;
    if (!open || !close || close < open)
        return;
    struct span command = span_head(span_between(open + 1, close), sizeof clock->command - 1);
    memcpy(clock->command, command.ptr, command.len);
    clock->command[command.len] = '\0';
    fields = span_between(close + 1, span_end(fields));
    clock->is_runnable = span_is(span_take_word(&fields), "R");
    for (int field = STATE_FIELD + 1; field < CPU_FIELD; field++)
        span_take_word(&fields);
    uint32_t cpu = 0;
    span_to_u32(span_take_word(&fields), &cpu);
    clock->cpu = (int)cpu;
}

void thread_clock_close(struct thread_clock *clock)
{
    close(clock->stat);
    close(clock->schedstat);
}

static void open_files(struct thread_clock *clock, pid_t tid)
{
    clock->stat = proc_open(tid, "stat");
    clock->schedstat = proc_open(tid, "schedstat");
    read_stat(clock);
    read_schedstat(clock);
    clock->is_runnable = true;
    clock->seen_running_at = clock_now();
}

void thread_clock_open(struct thread_clock *clock, pid_t tid)
{
    *clock = (struct thread_clock){0};
    open_files(clock, tid);
    clock->sampled = clock->due = clock->used;
}

void thread_clock_reopen(struct thread_clock *clock, pid_t tid)
{
    thread_clock_close(clock);
    open_files(clock, tid);
}

static void note_sleep(struct thread_clock *clock)
{
    clock->has_slept = true;
    clock->busy_ticks = 0;
}

bool thread_clock_poll(struct thread_clock *clock)
{
    clock->is_assumed_runnable = ++clock->busy_ticks > BUSY_TICKS && clock->busy_ticks % BUSY_TICKS;
    if (clock->is_assumed_runnable) {
        clock->seen_running_at = clock_now();
        return true;
    }
    uint64_t turns = clock->turns;
    read_schedstat(clock);
    /* The other file costs several times as much, and most threads of most programs sleep.  */
    if (clock->is_runnable || clock->turns != turns) {
        read_stat(clock);
        clock->seen_running_at = clock_now();
    }
    if (!clock->is_runnable)
        note_sleep(clock);
    return clock->is_runnable;
}

bool cpu_timer_start(struct cpu_timer *timer, unsigned frequency)
{
    *timer = (struct cpu_timer){.period = SECOND / frequency, .next_tick = clock_now()};
    struct thread_clock own;
    thread_clock_open(&own, getpid());
    thread_clock_close(&own);
    return own.turns > 0 || diag_fail("/proc/self/schedstat", 0,
                                      "no CPU times there; mlrecord needs /proc, and a kernel with "
                                      "CONFIG_SCHED_INFO");
}

bool cpu_timer_tick(struct cpu_timer *timer)
{
    uint64_t now = clock_now();
    if (now < timer->next_tick)
        return false;
    /* Uneven, so as not to keep step with a loop of the program.  */
    uint64_t step = timer->period / 2 + (uint64_t)random() % timer->period;
    timer->next_tick = (now < timer->next_tick + timer->period / 4 ? timer->next_tick : now) + step;
    return true;
}

uint64_t cpu_timer_claim(struct cpu_timer *timer, struct thread_clock *clock,
                         const struct user_regs_struct *registers)
{
    uint64_t turns = clock->turns;
    read_schedstat(clock);
    if (clock->is_assumed_runnable && syscall_is_broken(registers))
        note_sleep(clock);
    /* It was asleep, or had woken and was waiting for a CPU: its time was not spent in that call.
     */
    if (is_in_syscall(registers) && clock->has_slept && clock->turns != turns)
        return 0;
    /* On a busy machine, ticks come faster than CPU time.  */
    if (clock->used + timer->period < clock->due || clock->used <= clock->sampled)
        return 0;
    uint64_t weight = clock->used - clock->sampled;
    /* Threads that end between two ticks are stood for by those like them that do not.  */
    if (!clock->has_sample) {
        weight += timer->unclaimed;
        timer->unclaimed = 0;
    }
    clock->has_sample = true;
    clock->has_slept = false;
    clock->sampled = clock->used;
    if (clock->due + 4 * timer->period < clock->used)
        clock->due = clock->used - 4 * timer->period;
    clock->due += timer->period;
    return weight;
}

void cpu_timer_retire(struct cpu_timer *timer, struct thread_clock *clock)
{
    read_schedstat(clock);
    timer->unclaimed += clock->used - clock->sampled;
    clock->sampled = clock->used;
}
