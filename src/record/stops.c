#include "record/stops.h"

#include "base/proc.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

static void go_on(const struct thread *thread, long signal_number)
{
    ptrace(syscall_repair_watches(&thread->repair) ? PTRACE_SYSCALL : PTRACE_CONT, thread->tid,
           NULL, signal_number);
}

static void resume(const struct tracer *tracer, struct thread *thread, long signal_number)
{
    if (!tracer->is_leaving) {
        go_on(thread, signal_number);
        return;
    }
    ptrace(PTRACE_DETACH, thread->tid, NULL, signal_number);
    thread->is_ending = true;
}

enum sampling { NO_SAMPLE, BY_TIMER, BY_COUNTER };

static uint64_t claim(struct tracer *tracer, struct thread *thread, enum sampling sampling,
                      const struct user_regs_struct *registers)
{
    if (!tracer->has_started || tracer->is_leaving)
        return 0;
    if (sampling == BY_TIMER && !tracer->event)
        return cpu_timer_claim(&tracer->timer, &thread->clock, registers);
    if (sampling != BY_COUNTER)
        return 0;
    /* The call that is made again might raise the event again, and never get further.  */
    counter_set_paused(&thread->counter, syscall_is_broken(registers));
    return counter_claim(&thread->counter);
}

/* A stop that the program would not have had alone.  */
static void on_own_stop(struct tracer *tracer, struct thread *thread, enum sampling sampling)
{
    struct user_regs_struct registers;
    uint64_t weight = 0;
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers) == 0) {
        if ((weight = claim(tracer, thread, sampling, &registers)))
            recording_read_stack(tracer->recording, thread, &registers);
        if (tracer->is_leaving)
            syscall_restart(thread->tid, &registers);
        else
            syscall_repair(&thread->repair, thread->tid, &registers, thread->clock.seen_running_at);
    }
    resume(tracer, thread, 0);
    if (weight)
        recording_add(tracer->recording, thread, weight);
}

/* A thread is not interrupted while its call is being finished, so it is sampled at the end.  Any
   other call may have been broken by a tick, or to leave, and needs a stop of the usual kind.  */
static void on_repair_stop(struct tracer *tracer, struct thread *thread)
{
    enum repair_state state = thread->repair.state;
    syscall_repair_advance(&thread->repair, thread->tid);
    struct user_regs_struct registers;
    uint64_t weight = 0;
    bool has_returned = ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers) == 0 &&
                        !syscall_is_entering(&registers);
    if (tracer->is_leaving || (has_returned && state == REPAIR_IDLE))
        ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
    else if (has_returned && (weight = claim(tracer, thread, BY_TIMER, &registers)))
        recording_read_stack(tracer->recording, thread, &registers);
    go_on(thread, 0);
    if (weight)
        recording_add(tracer->recording, thread, weight);
}

/* The kernel drops such a signal unseen, unless the thread is traced.  */
static bool is_ignored(pid_t tid, int number)
{
    uint64_t bit = UINT64_C(1) << (number - 1);
    if (number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH)
        return !(proc_status(tid, "SigCgt:", 16) & bit);
    return proc_status(tid, "SigIgn:", 16) & bit;
}

static void on_signal(struct tracer *tracer, struct thread *thread, int number)
{
    siginfo_t info = {0};
    struct user_regs_struct registers;
    ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, &info);
    if (counter_sent(&thread->counter, &info)) {
        on_own_stop(tracer, thread, BY_COUNTER);
        return;
    }
    if (thread->process->pid == tracer->program)
        relay_see(&tracer->relay, &info);
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers) == 0 && is_in_syscall(&registers) &&
        is_ignored(thread->tid, number)) {
        on_own_stop(tracer, thread, NO_SAMPLE);
        return;
    }
    thread->repair.deadline = 0;
    resume(tracer, thread, number);
}

static void on_job_control_stop(struct tracer *tracer, struct thread *thread, int number)
{
    thread->repair.deadline = 0;
    if (tracer->is_leaving) {
        resume(tracer, thread, 0);
        return;
    }
    thread->clock.busy_ticks = 0;
    ptrace(PTRACE_LISTEN, thread->tid, NULL, NULL);
    if (thread->process->pid == tracer->program)
        front_set_stopped(&tracer->front, number);
}

/* Any thread may exec, and takes its leader's id.  */
static struct thread *on_exec(struct tracer *tracer, struct thread *thread)
{
    pid_t tid = thread->tid;
    unsigned long former_tid = 0;
    struct user_regs_struct registers = {0};
    ptrace(PTRACE_GETEVENTMSG, tid, NULL, &former_tid);
    ptrace(PTRACE_GETREGS, tid, NULL, &registers);
    struct thread *former = threads_find(&tracer->threads, (pid_t)former_tid);
    if (former && former != thread) {
        threads_remove(&tracer->threads, thread);
        thread = former;
        thread->tid = tid;
        thread->is_interrupted = false;
    }
    thread_clock_reopen(&thread->clock, tid);
    thread->last_c_call.site = 0;
    address_space_free(&thread->process->space);
    thread->process->space.first_sp = registers.rsp;
    if (tracer->event && !tracer->has_started)
        counter_open(&thread->counter, tracer->event, tid);
    tracer->has_started = true;
    return thread;
}

static void on_end(struct tracer *tracer, pid_t tid, int status)
{
    struct thread *thread = threads_find(&tracer->threads, tid);
    if (thread)
        threads_remove(&tracer->threads, thread);
    if (tid == tracer->program && !tracer->has_ended) {
        tracer->has_ended = true;
        tracer->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALED + WTERMSIG(status);
    }
}

static struct thread *find_or_add(struct tracer *tracer, pid_t tid)
{
    struct thread *thread = threads_find(&tracer->threads, tid);
    if (thread)
        return thread;
    thread = threads_add(&tracer->threads, tid);
    if (tracer->event && tracer->has_started && !tracer->is_leaving)
        counter_open(&thread->counter, tracer->event, tid);
    return thread;
}

void stops_handle(struct tracer *tracer, pid_t tid, int status)
{
    if (!WIFSTOPPED(status)) {
        on_end(tracer, tid, status);
        return;
    }
    struct thread *thread = find_or_add(tracer, tid);
    int number = WSTOPSIG(status), event = status >> 16;
    thread->is_interrupted = false;
    if (number == SYSCALL_STOP) {
        on_repair_stop(tracer, thread);
        return;
    }
    syscall_repair_cancel(&thread->repair, tid);
    if (event == PTRACE_EVENT_STOP && is_stop_signal(number)) {
        on_job_control_stop(tracer, thread, number);
    } else if (event == PTRACE_EVENT_STOP) {
        if (thread->process->pid == tracer->program)
            front_set_stopped(&tracer->front, 0);
        on_own_stop(tracer, thread, BY_TIMER);
    } else if (!event) {
        on_signal(tracer, thread, number);
    } else {
        if (event == PTRACE_EVENT_EXEC)
            thread = on_exec(tracer, thread);
        if (event == PTRACE_EVENT_EXIT) {
            cpu_timer_retire(&tracer->timer, &thread->clock);
            thread->is_ending = true;
        }
        resume(tracer, thread, 0);
    }
}
