/* When to sample a thread, and what the sample weighs.  At each tick of the wall clock the threads
   that run are stopped, and a sample weighs the CPU time that its thread has used since its last.
   It all comes from /proc, so it needs no permission, and no timer or signal in the program.  */
#ifndef MLFILT_RECORD_CPU_TIMER_H
#define MLFILT_RECORD_CPU_TIMER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

struct cpu_timer {
    uint64_t period, next_tick;
    uint64_t unclaimed; /* what threads used between their last sample and their end */
};

struct thread_clock {
    int stat, schedstat;
    char command[16];
    int cpu;
    bool is_runnable, has_slept, has_sample;
    bool is_assumed_runnable;
    unsigned busy_ticks;  /* since it was last seen asleep */
    uint64_t used, turns; /* on a CPU, at the last look */
    uint64_t seen_running_at;
    uint64_t sampled, due; /* in its CPU time */
};

/* Reports a failure, on a kernel that does not tell a thread's CPU time.  */
bool cpu_timer_start(struct cpu_timer *timer, unsigned frequency);
/* Whether a tick has come.  If so, the next is set.  */
bool cpu_timer_tick(struct cpu_timer *timer);

/* The thread is stopped.  Its time so far will not count.  */
void thread_clock_open(struct thread_clock *clock, pid_t tid);
/* The thread has made an exec, and has this id now.  */
void thread_clock_reopen(struct thread_clock *clock, pid_t tid);
/* Look at the thread, and say whether it is running or about to.  */
bool thread_clock_poll(struct thread_clock *clock);
/* The weight of a sample of the stopped thread, or 0 if none is to be taken now.  */
uint64_t cpu_timer_claim(struct cpu_timer *timer, struct thread_clock *clock,
                         const struct user_regs_struct *registers);
/* The thread is stopped at its end.  */
void cpu_timer_retire(struct cpu_timer *timer, struct thread_clock *clock);
void thread_clock_close(struct thread_clock *clock);

#endif
