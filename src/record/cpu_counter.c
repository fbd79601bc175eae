#include "record/cpu_counter.h"

#include "record/tracer.h"

/* A period repeats until the next stop, so a very short one would slow a long system call.  */
enum { SHORTEST_PERIOD = 40 * MICROSECOND };
/* A thread goes to the timer if the counter misses more than one part in so many.  */
enum { MOST_MISSED = 25, CHECKING_INTERVAL = 20 * MILLISECOND };

static int open_clock(enum tap_side side, pid_t tid, uint64_t period)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = period};
    return tap_open(event, side, tid);
}

int cpu_counter_try(enum tap_side side)
{
    if (side == TAP_KERNEL && !tap_can_wait_for_kernel())
        return EOPNOTSUPP;
    int fd = open_clock(side, 0, SECOND), error = fd < 0 ? errno : 0;
    tap_close(&fd);
    return error;
}

static uint64_t period_until(const struct thread_counter *counter, uint64_t now)
{
    return counter->next - now < SHORTEST_PERIOD ? SHORTEST_PERIOD : counter->next - now;
}

static void stop(struct tracer *tracer, struct thread *thread)
{
    (void)tracer;
    tap_close(&thread->counter.kernel_tap);
    tap_close(&thread->counter.user_tap);
}

/* The first moment is random too, or threads shorter than a period would have no samples.  */
static void start(struct tracer *tracer, struct thread *thread)
{
    struct thread_counter *counter = &thread->counter;
    struct cpu_clock *cpu = &tracer->cpu;
    bool taps_kernel = cpu->counts_kernel && cpu->part != USER_TIME;
    *counter = (struct thread_counter){.next = random_below(cpu->counter_period)};
    if (taps_kernel && !tap_could_be_taken(thread))
        counter->kernel_tap = open_clock(TAP_KERNEL, thread->tid, period_until(counter, 0));
    if (!taps_kernel || counter->kernel_tap > 0)
        counter->user_tap = open_clock(TAP_USER, thread->tid, period_until(counter, 0));
    if (counter->user_tap > 0) {
        cpu->has_used_counter = true;
        return;
    }
    stop(tracer, thread);
    if (cpu->part != ALL_TIME)
        recording_note(tracer->recording, "Some threads of %s have no samples: %s.",
                       thread->process->program,
                       tap_could_be_taken(thread) ? "it may wait for SIGTRAP" : strerror(errno));
}

/* The user's tap stays until the timer can be made, since that takes a stop.  */
static void hand_over_to_timer(struct tracer *tracer, struct thread *thread)
{
    tap_close(&thread->counter.kernel_tap);
    thread->may_have_stuck_sigtrap = true;
    if (tracer->cpu.part == ALL_TIME)
        cpu_timer_want(thread);
    else
        recording_note(tracer->recording, "Threads that block SIGTRAP have no samples from then.");
}

/* Several moments may fall in one long call.  But the counter also runs while a virtual machine's
   host has taken the CPU away, and the thread's own clock does not.  */
static uint64_t bound_by_own_clock(const struct tracer *tracer, const struct thread *thread,
                                   uint64_t count)
{
    const struct account *account = thread->account;
    struct task_times now = thread->times;
    if (count < 2 || !task_read_times(thread->tid, &now))
        return count;
    uint32_t event = tracer->cpu.event;
    uint64_t used = account->counted[event].weight + excess(now.running, thread->times.running);
    return least(count, 1 + excess(used, account->sampled[event]) / tracer->cpu.counter_period);
}

/* Take the samples that are due, if the thread stands where they fell, and set the taps again.  */
static void take_due_samples(struct tracer *tracer, struct thread *thread, enum tap_side side,
                             bool is_in_place)
{
    struct thread_counter *counter = &thread->counter;
    const struct cpu_clock *cpu = &tracer->cpu;
    uint64_t now = tap_count(counter->kernel_tap ? counter->kernel_tap : counter->user_tap);
    uint64_t count = moments_passed(&counter->next, now, cpu->counter_period);
    /* Alone, the user's tap passes over the moments that fall in the kernel.  */
    if (!counter->kernel_tap)
        counter->next = now + about(cpu->counter_period);
    count = side == TAP_USER ? least(count, 1) : bound_by_own_clock(tracer, thread, count);
    if (count && is_in_place && cpu->part != (side == TAP_USER ? KERNEL_TIME : USER_TIME))
        sample_cpu(tracer, thread, sample_stack(tracer, thread), count, cpu->counter_period);
    tap_set_period(counter->kernel_tap, period_until(counter, now));
    tap_set_period(counter->user_tap, period_until(counter, now));
}

/* The counter misses some of each switch between threads, and makes that switch dearer.  So for a
   thread that sleeps thousands of times a second, the timer is both truer and cheaper.  */
static bool misses_much(const struct tracer *tracer, struct thread *thread)
{
    struct thread_counter *counter = &thread->counter;
    struct task_times now;
    if (tracer->cpu.part != ALL_TIME ||
        counter->next < counter->count_at_check + CHECKING_INTERVAL ||
        !task_read_times(thread->tid, &now))
        return false;
    uint64_t count = tap_count(counter->kernel_tap), sleeps = excess(now.turns, thread->stops);
    uint64_t running = now.running - counter->running_at_check;
    bool is_missing = counter->running_at_check &&
                      excess(running, count - counter->count_at_check) > running / MOST_MISSED &&
                      sleeps > counter->sleeps_at_check + running / MILLISECOND;
    counter->count_at_check = count;
    counter->running_at_check = now.running;
    counter->sleeps_at_check = sleeps;
    struct task_status status;
    return is_missing && task_read_status(thread->tid, &status) && errand_is_safe(tracer, &status);
}

static bool take_signal(struct tracer *tracer, struct thread *thread, const siginfo_t *info)
{
    struct thread_counter *counter = &thread->counter;
    bool is_late;
    enum tap_side side = tap_sent(thread, info, &is_late);
    if (side == TAP_NONE || !counter->user_tap)
        return side != TAP_NONE;
    if (thread->timer.state != TIMER_UNWANTED) {
        stop(tracer, thread);
        return true;
    }
    take_due_samples(tracer, thread, side, !is_late);
    if (counter->kernel_tap &&
        (tap_is_blocked_by(thread_signal_mask(thread)) || misses_much(tracer, thread)))
        hand_over_to_timer(tracer, thread);
    return true;
}

/* The C library blocks every signal while it starts a thread, so the signal would come late.  */
static void at_stop(struct tracer *tracer, struct thread *thread, enum stop_kind kind)
{
    if (kind == STOP_CLONE && thread->counter.kernel_tap)
        take_due_samples(tracer, thread, TAP_KERNEL, true);
}

/* A thread that lives in the kernel, with SIGTRAP blocked, would hardly ever stop.  */
static void look(struct tracer *tracer, struct thread *thread, const struct task_times *before,
                 uint64_t since)
{
    (void)since;
    struct thread_counter *counter = &thread->counter;
    struct task_status status;
    if (!counter->kernel_tap || thread->times.running == before->running ||
        thread->stops != counter->stops_at_look) {
        counter->stops_at_look = thread->stops;
        return;
    }
    if (thread->errand.state != ERRAND_NONE || !task_read_status(thread->tid, &status) ||
        !(status.pending & status.blocked & SIGNAL_BIT(SIGTRAP)))
        return;
    if (tap_is_blocked_by(status.blocked)) {
        hand_over_to_timer(tracer, thread);
        tap_set_period(counter->user_tap, SHORTEST_PERIOD);
    } else if (tap_count(counter->kernel_tap) > counter->next + SECOND) {
        /* It blocks SAMPLE_SIGNAL too, and those would pile up in its queue.  */
        hand_over_to_timer(tracer, thread);
        stop(tracer, thread);
    }
}

const struct sampler cpu_counter = {
    .start = start, .take_signal = take_signal, .at_stop = at_stop, .look = look, .stop = stop};
