#include "record/reap.h"

#include "record/accounts.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { RETRY = 100 * MICROSECOND, PATIENCE = 50 * MILLISECOND };

/* The thread that a SIGCHLD for CHILD is meant for, if it could wake another in vain.  */
static struct thread *parent_at_risk(const struct tracer *tracer, const struct thread *child,
                                     struct task_status *status)
{
    struct thread *parent = threads_find(&tracer->threads, child->process->parent_tid);
    if (child->tid != child->process->pid || !parent || parent->process->thread_count == 1 ||
        parent->is_stopped_by_job_control || !task_read_status(parent->tid, status) ||
        (status->caught & SIGNAL_BIT(SIGCHLD)))
        return NULL;
    return parent;
}

/* The kernel is sure to choose a parent that sleeps, and nearly sure to choose one that is busy. It
   may pass over one that is stopped, or has not had a CPU since it was.  */
static bool is_too_soon(struct process *child, const struct thread *parent, char parent_state)
{
    struct task_times times = {0};
    if (parent_state == 'S' || !task_read_times(parent->tid, &times))
        return false;
    child->parent_time = child->parent_time ? child->parent_time : times.running;
    bool is_busy = parent_state == 'R' && parent->errand.state == ERRAND_NONE &&
                   times.running - child->parent_time > MILLISECOND;
    return !is_busy;
}

static bool can_wait(struct process *child)
{
    child->ended_at = child->ended_at ? child->ended_at : time_now();
    return time_now() - child->ended_at < PATIENCE;
}

/* Even then another thread may take the signal first, so the parent is sure to stop only if we
   interrupt it.  The usual parent waits for its child, and needs no mending.  */
static void see_to_a_stop(struct thread *parent, long sleeps_in)
{
    if (sleeps_in == SYS_wait4 || sleeps_in == SYS_waitid || sleeps_in == SYS_futex)
        return;
    parent->mending.is_due = true;
    thread_interrupt(parent);
}

static void reap(struct tracer *tracer, pid_t tid, struct thread *thread)
{
    struct rusage usage = {0};
    int status = 0;
    if (thread) {
        struct thread *parent = threads_find(&tracer->threads, thread->process->parent_tid);
        if (parent && tid == thread->process->pid)
            parent->process->children_reaped++;
        accounts_close(tracer, thread);
        errand_forget(tracer, thread);
        threads_remove(&tracer->threads, thread);
    }
    wait4(tid, &status, __WALL, &usage);
    uint64_t peak = (uint64_t)usage.ru_maxrss * KIB;
    if (tracer->phase == PHASE_RECORDING && peak > tracer->recording->peak_memory)
        tracer->recording->peak_memory = peak;
    /* A process that we joined may have lost its first thread before.  */
    if (tracer->phase != PHASE_LEAVING && !tracer->has_ended &&
        (tid == tracer->program ||
         (tracer->joins && !threads_find_process(&tracer->threads, tracer->program)))) {
        tracer->has_ended = true;
        tracer->status = status;
    }
}

enum reaping reap_next(struct tracer *tracer)
{
    siginfo_t report = {0};
    struct task_status status;
    struct task_call call = {.number = SYS_wait4};
    tracer->next_reaping = NEVER;
    /* It stays a zombie for now, so that /proc still has its name and its times.  */
    waitid(P_ALL, 0, &report, WEXITED | WNOWAIT | WNOHANG | __WALL);
    if (!report.si_pid)
        return NOTHING_TO_REAP;
    if (report.si_code == CLD_TRAPPED || report.si_code == CLD_STOPPED)
        return STOP_COMES_FIRST;
    struct thread *thread = threads_find(&tracer->threads, report.si_pid);
    struct thread *parent = thread ? parent_at_risk(tracer, thread, &status) : NULL;
    if (thread && thread->tid == thread->process->pid &&
        (parent ? is_too_soon(thread->process, parent, status.state)
                : thread->process->awaits_parent) &&
        can_wait(thread->process)) {
        tracer->next_reaping = time_now() + RETRY;
        return TOO_SOON_TO_REAP;
    }
    if (parent)
        task_read_call(parent->tid, &call);
    reap(tracer, report.si_pid, thread);
    if (parent)
        see_to_a_stop(parent, call.number);
    return REAPED;
}
