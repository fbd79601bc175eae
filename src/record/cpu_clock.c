#include "record/cpu_clock.h"

#include "record/balance.h"
#include "record/tracer.h"

static void count_time(struct tracer *tracer, struct thread *thread, uint64_t time)
{
    thread->process->cpu_time += time;
    recording_count(tracer->recording, thread->account, tracer->cpu.event, time);
}

/* The C library lets no program block our signal, but one can go round it.  */
static void look_for_deafness(struct tracer *tracer, struct thread *thread)
{
    enum { LONGEST_SILENCE = 200 * MILLISECOND };
    struct thread_silence *silence = &thread->silence;
    struct task_status status;
    if (thread->stops != silence->stops || !silence->since)
        *silence = (struct thread_silence){thread->stops, thread->times.running, false};
    if (thread->times.running - silence->since < LONGEST_SILENCE)
        return;
    silence->since = thread->times.running;
    silence->is_deaf = task_read_status(thread->tid, &status) &&
                       status.pending & status.blocked & SIGNAL_BIT(SAMPLE_SIGNAL);
    if (silence->is_deaf)
        recording_note(tracer->recording,
                       "Some threads of %s were not sampled while they blocked signal %d.",
                       thread->process->program, SAMPLE_SIGNAL);
}

static void look(struct tracer *tracer, struct thread *thread, const struct task_times *before,
                 uint64_t since)
{
    (void)since;
    look_for_deafness(tracer, thread);
    count_time(tracer, thread, excess(thread->times.running, before->running));
}

/* A process's clock also has threads that cannot be traced, such as the workers of io_uring.  */
static void stop(struct tracer *tracer, struct thread *thread)
{
    const struct process *process = thread->process;
    if (process->thread_count == 1)
        count_time(tracer, thread, excess(task_process_time(process->pid), process->cpu_time));
}

static void finish(struct tracer *tracer)
{
    const struct cpu_clock *cpu = &tracer->cpu;
    struct live_recording *recording = tracer->recording;
    bool by_counter = cpu->counts_kernel || (cpu->has_used_counter && cpu->needs_counter);
    by_counter &= cpu->has_used_counter || !cpu->has_used_timer;
    recording->period = by_counter ? cpu->counter_period : cpu->timer_period;
    if (cpu->has_used_counter && cpu->has_used_timer)
        recording->clock = cpu->counts_kernel ? "counter and timer" : "timer and counter";
    else
        recording->clock = by_counter ? "counter" : "timer";
    /* The kernel has no exact count of either part alone.  */
    if (cpu->part == ALL_TIME)
        balance_event(recording, cpu->event,
                      cpu->has_used_timer ? cpu->timer_period : recording->period);
}

static const struct sampler cpu_totals = {.look = look, .stop = stop, .finish = finish};

bool cpu_clock_prepare(struct tracer *tracer, const char *name, enum cpu_part part, uint64_t period)
{
    struct cpu_clock *cpu = &tracer->cpu;
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    *cpu = (struct cpu_clock){.event = (uint32_t)tracer->recording->events.count,
                              .part = part,
                              .counter_period = period,
                              .tick = from_timespec(tick)};
    cpu->timer_period = period > cpu->tick ? period : cpu->tick;
    cpu->needs_counter = period <= cpu->tick / 2 || part != ALL_TIME;
    cpu->counts_kernel = cpu_counter_try(TAP_KERNEL) == 0;
    int error = cpu_counter_try(part == KERNEL_TIME ? TAP_KERNEL : TAP_USER);
    if (error && part != ALL_TIME)
        return diag_fail(NULL, 0, "cannot sample %s: %s", name, event_explain(error));
    *ARRAY_PUSH(tracer->recording->events) = (struct recorded_event){name, "nanoseconds"};
    *ARRAY_PUSH(tracer->samplers) = &cpu_totals;
    if (!error)
        *ARRAY_PUSH(tracer->samplers) = &cpu_counter;
    if (part == ALL_TIME)
        *ARRAY_PUSH(tracer->samplers) = &cpu_timer;
    return true;
}
