#include "record/mend.h"

#include "base/proc.h"
#include "record/tracer.h"

#include <sys/syscall.h>

enum { URING_WAITS = 1, URING_HAS_TIMEOUT = 8 };

/* Waits that the kernel does not restart, and where their timeouts are.  */
static const struct timed_wait {
    long number;
    unsigned argument;
    bool is_in_milliseconds; /* or else the argument points to a struct timespec */
} timed_waits[] = {
    {SYS_epoll_wait, 3, true},       {SYS_epoll_pwait, 3, true}, {441 /* epoll_pwait2 */, 3, false},
    {SYS_rt_sigtimedwait, 2, false}, {SYS_semtimedop, 3, false}, {SYS_io_getevents, 4, false},
};

static const struct timed_wait *find_timed_wait(long number)
{
    for (size_t i = 0; i < COUNT_OF(timed_waits); i++)
        if (timed_waits[i].number == number)
            return &timed_waits[i];
    return NULL;
}

/* 0 if it has none.  */
static uint64_t timeout_of(struct thread *thread, const struct task_call *call)
{
    const struct timed_wait *wait = find_timed_wait(call->number);
    struct timespec time = {0};
    struct file_transfer transfer;
    if (!wait)
        return mend_is_transfer(call, &transfer) ? mend_socket_timeout(thread, transfer) : 0;
    uint64_t argument = call->arguments[wait->argument];
    if (wait->is_in_milliseconds)
        return (int)argument > 0 ? (uint64_t)(int)argument * MILLISECOND : 0;
    proc_fetch(&thread->tid, argument, &time, sizeof time);
    return time.tv_sec < INT32_MAX ? from_timespec(time) : 0;
}

/* Nothing tells when a call began.  But if the thread has slept just once since we last looked,
   then whatever time it has not spent running or ready was spent in this call.  The answer is never
   too early, so no wait ends too soon.  */
static uint64_t asleep_since(const struct thread *thread)
{
    struct task_times now;
    if (!thread->still_since || !task_read_times(thread->tid, &now) ||
        now.turns > thread->times.turns + 1)
        return time_now();
    return least(time_now(), thread->still_since + (now.running - thread->times.running) +
                                 (now.ready - thread->times.ready));
}

void mend_finish(struct thread *thread, int64_t result)
{
    thread->errand.saved.rax = (uint64_t)result;
    /* Out of its call, so that no later stop takes the result for a broken one.  */
    thread->errand.saved.orig_rax = NO_CALL;
    thread->mending = (struct mending){0};
}

static void wait_has_ended(struct tracer *tracer, struct thread *thread,
                           const struct errand_call *call, int64_t result)
{
    (void)tracer;
    if (result == CALL_PUT_OFF || is_interruption(result))
        return;
    if (call->number == SYS_poll && result == 0)
        mend_finish(thread, -EAGAIN);
    else if (call->number == SYS_poll || result <= CALL_OUT_OF_REACH)
        thread->mending = (struct mending){0};
    else
        mend_finish(thread, result);
}

static bool plan_rest_of_wait(struct thread *thread, struct errand_call *call)
{
    struct mending *mending = &thread->mending;
    struct task_call own = call_in_registers(&thread->errand.saved);
    if (!mending->deadline) {
        uint64_t timeout = timeout_of(thread, &own);
        if (!timeout)
            return false;
        mending->deadline = asleep_since(thread) + timeout;
    }
    uint64_t left = excess(mending->deadline, time_now());
    int milliseconds = (int)least((left + MILLISECOND - 1) / MILLISECOND, INT32_MAX);
    const struct timed_wait *wait = find_timed_wait(own.number);
    struct file_transfer transfer;
    if (wait) {
        call->number = own.number;
        memcpy(call->arguments, own.arguments, sizeof call->arguments);
        call->data_size = wait->is_in_milliseconds ? 0 : sizeof(struct timespec);
        call->arguments[wait->argument] = call->data_size ? call->address : (uint64_t)milliseconds;
        call->data[0] = left / SECOND;
        call->data[1] = left % SECOND;
    } else if (mend_is_transfer(&own, &transfer)) {
        mend_plan_poll(call, transfer, milliseconds);
    }
    call->done = wait_has_ended;
    return true;
}

/* io_uring lets the kernel send a waiting signal in the middle of its call, and then reports the
   requests that it has taken, though none is complete.  */
static bool has_submitted_and_waited(const struct user_regs_struct *registers)
{
    return registers->orig_rax == SYS_io_uring_enter && call_result(registers) > 0 &&
           (uint32_t)registers->rax == (uint32_t)registers->rsi && (uint32_t)registers->rdx == 1 &&
           (registers->r10 & (URING_WAITS | URING_HAS_TIMEOUT)) == URING_WAITS;
}

static void uring_has_waited(struct tracer *tracer, struct thread *thread,
                             const struct errand_call *call, int64_t result)
{
    (void)tracer;
    (void)call;
    if (result != CALL_PUT_OFF && !is_interruption(result))
        mend_finish(thread, call_result(&thread->errand.saved));
}

static bool plan(struct tracer *tracer, struct thread *thread, struct errand_call *call)
{
    const struct user_regs_struct *saved = &thread->errand.saved;
    if (has_submitted_and_waited(saved)) {
        *call = (struct errand_call){call->address,
                                     SYS_io_uring_enter,
                                     {saved->rdi, 0, 1, saved->r10, saved->r8, saved->r9},
                                     .done = uring_has_waited};
        return true;
    }
    if (thread->mending.is_due && is_in_call(saved) && is_64_bit(saved) &&
        (call_result(saved) == -EINTR ? plan_rest_of_wait(thread, call)
                                      : mend_plan_rest(tracer, thread, call)))
        return true;
    thread->mending = (struct mending){0};
    return false;
}

bool mend_may_be_needed(const struct user_regs_struct *registers)
{
    struct task_call call = call_in_registers(registers);
    struct file_transfer transfer;
    return is_in_call(registers) &&
           (call_result(registers) == -EINTR || has_submitted_and_waited(registers) ||
            (call_result(registers) > 0 &&
             (mend_is_transfer(&call, &transfer) || call.number == SYS_getrandom)));
}

void mend(struct tracer *tracer, struct thread *thread)
{
    if (!mend_may_be_needed(thread_registers(thread))) {
        thread->mending = (struct mending){0};
        return;
    }
    if (errand_start(tracer, thread, plan, ERRAND_MENDING))
        return;
    struct user_regs_struct again = *thread_registers(thread);
    /* A close that fails has closed all the same.  */
    if (call_result(&again) != -EINTR || again.orig_rax == SYS_close)
        return;
    again.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
    thread_set_registers(thread, &again);
}

/* The errand differs from the program's own call only in the register of the timeout, which no
   caller of the C library expects to be kept.  */
bool mend_can_be_left(struct tracer *tracer, struct thread *thread)
{
    const struct errand *errand = &thread->errand;
    const struct timed_wait *wait = find_timed_wait(errand->call.number);
    return errand->kind == ERRAND_MENDING && wait && wait->is_in_milliseconds &&
           sample_is_in_c_library(tracer, thread, errand->saved.rip);
}
