#include "record/sample_signal.h"

#include "record/tracer.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { DEFAULT_ACTION, IGNORING_ACTION, SIGNAL_SET_SIZE = 8 };

enum signal_cover sample_signal_cover(const struct task_status *status, enum signal_cover former)
{
    if (status->caught & SIGNAL_BIT(SAMPLE_SIGNAL))
        return COVER_OWN;
    if (!(status->ignored & SIGNAL_BIT(SAMPLE_SIGNAL)))
        return COVER_MISSING;
    return former == COVER_OWN ? COVER_OWN : COVER_OURS;
}

void sample_signal_ignore_here(void)
{
    /* The C library's sigaction refuses this signal.  */
    const uint64_t action[4] = {IGNORING_ACTION};
    syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, action, NULL, SIGNAL_SET_SIZE);
}

static void action_was_set(struct tracer *tracer, struct thread *thread,
                           const struct errand_call *call, int64_t result)
{
    (void)tracer;
    enum signal_cover before = (enum signal_cover)call->tag, *cover = &thread->process->cover;
    if (result == CALL_PUT_OFF)
        *cover = before;
    else if (result != 0)
        *cover = COVER_REFUSED;
    else if (before == COVER_FLUSHED)
        *cover = COVER_MISSING;
    else
        *cover = before == COVER_OURS ? COVER_FLUSHED : COVER_OURS;
}

/* To ignore a signal anew drops it wherever it is pending, so that is done once more at the end. */
bool sample_signal_plan(struct tracer *tracer, struct thread *thread, struct errand_call *call)
{
    struct process *process = thread->process;
    struct task_status status;
    bool is_ours = process->cover == COVER_OURS || process->cover == COVER_FLUSHED;
    if (tracer->phase == PHASE_RECORDING
            ? process->cover != COVER_MISSING
            : tracer->phase != PHASE_LEAVING || !is_ours || cpu_timer_remains(process) ||
                  process->timers.has_stuck)
        return false;
    /* glibc sets a handler when the first thread is started.  */
    if (task_read_status(thread->tid, &status) && (status.caught & SIGNAL_BIT(SAMPLE_SIGNAL))) {
        process->cover = COVER_OWN;
        return false;
    }
    *call = (struct errand_call){
        call->address,
        SYS_rt_sigaction,
        {SAMPLE_SIGNAL, call->address, 0, SIGNAL_SET_SIZE},
        .data_size = 4 * sizeof(uint64_t),
        .data = {process->cover == COVER_FLUSHED ? DEFAULT_ACTION : IGNORING_ACTION},
        .tag = (int)process->cover,
        .done = action_was_set};
    process->cover = COVER_CHANGING;
    return true;
}
