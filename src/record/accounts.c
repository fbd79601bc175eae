#include "record/accounts.h"

/* A look takes about 5 microseconds, so a census is bounded, and goes round a larger program in
   turns.  Threads that ran lately have turns of their own, or many sleepers would crowd them out.
 */
enum { CENSUS_INTERVAL = 10 * MILLISECOND, LOOKS_OF_A_KIND = 6, LATELY = 500 * MILLISECOND };

void accounts_begin(struct tracer *tracer)
{
    if (!tracer->census.interval)
        tracer->census = (struct census){CENSUS_INTERVAL, .looks_at_busy = LOOKS_OF_A_KIND};
    tracer->phase = PHASE_RECORDING;
    tracer->recording->start = time_now();
    tracer->recording->machine_at_start = machine_times_now();
    tracer->recording->first_tid = tracer->program;
}

void accounts_skip_past(struct thread *thread)
{
    task_read_times(thread->tid, &thread->times);
    thread->still_since = time_now();
    thread->process->cpu_time = task_process_time(thread->process->pid);
}

static void look(struct tracer *tracer, struct thread *thread)
{
    struct task_times before = thread->times;
    if (!task_read_times(thread->tid, &thread->times))
        return;
    uint64_t now = time_now(), since = now - thread->looked_at;
    thread->looked_at = now;
    if (memcmp(&before, &thread->times, sizeof before) != 0)
        thread->still_since = thread->ran_at = now;
    EACH_SAMPLER(tracer, look, tracer, thread, &before, since);
}

void accounts_open(struct tracer *tracer, struct thread *thread)
{
    if (tracer->phase != PHASE_RECORDING)
        return;
    struct account *account = recording_open_account(thread->tid, thread->process->pid);
    memcpy(account->program, thread->process->program, sizeof account->program);
    memcpy(account->name, thread->process->program, sizeof account->name);
    thread->account = account;
    thread->looked_at = account->start;
    EACH_SAMPLER(tracer, start, tracer, thread);
}

void accounts_close(struct tracer *tracer, struct thread *thread)
{
    if (!thread->account)
        return;
    look(tracer, thread);
    task_read_name(thread->tid, thread->account->name);
    EACH_SAMPLER(tracer, stop, tracer, thread);
    recording_close_account(tracer->recording, thread->account);
    thread->account = NULL;
}

static void look_at_some(struct tracer *tracer, bool ran_lately, uint64_t now)
{
    size_t *place = &tracer->census.places[ran_lately];
    size_t most = ran_lately ? tracer->census.looks_at_busy : LOOKS_OF_A_KIND;
    for (size_t left = tracer->threads.count, looks = 0; left && looks < most; left--) {
        *place = (*place + 1) % tracer->threads.count;
        struct thread *thread = tracer->threads.items[*place];
        if (thread->account && thread->looked_at < now &&
            (thread->ran_at && thread->ran_at + LATELY > now) == ran_lately) {
            look(tracer, thread);
            looks++;
        }
    }
}

uint64_t accounts_take_census(struct tracer *tracer)
{
    uint64_t now = time_now();
    if (tracer->phase != PHASE_RECORDING)
        return NEVER;
    if (now >= tracer->census.next) {
        look_at_some(tracer, true, now);
        look_at_some(tracer, false, now);
        tracer->census.next = now + about(tracer->census.interval);
    }
    return tracer->census.next;
}

void accounts_close_all(struct tracer *tracer)
{
    struct live_recording *recording = tracer->recording;
    bool was_recording = tracer->phase == PHASE_RECORDING;
    recording->end = time_now();
    recording->machine_at_end = machine_times_now();
    ARRAY_EACH (thread, tracer->threads) {
        struct task_status status;
        if ((*thread)->tid == (*thread)->process->pid &&
            task_read_status((*thread)->tid, &status) &&
            status.peak_memory > recording->peak_memory)
            recording->peak_memory = status.peak_memory;
        accounts_close(tracer, *thread);
    }
    tracer->phase = PHASE_LEAVING;
    if (was_recording)
        EACH_SAMPLER(tracer, finish, tracer);
}
