#include "record/tracer.h"

#include "record/clock.h"
#include "record/launch.h"
#include "record/stops.h"

#include <poll.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_SPIN = 100 * MICROSECOND, LONGEST_NAP = 10 * MILLISECOND };

static bool take_report(struct tracer *tracer, pid_t from)
{
    int status;
    pid_t tid = waitpid(from, &status, __WALL | WNOHANG);
    if (tid > 0)
        stops_handle(tracer, tid, status);
    return tid > 0;
}

/* A bounded number, so that busy threads cannot keep the timer waiting.  */
static bool take_reports(struct tracer *tracer)
{
    for (size_t left = tracer->threads.count + 1; left; left--)
        if (!take_report(tracer, -1))
            return false;
    return true;
}

/* A thread on another CPU stops sooner than we could fall asleep and be woken, and it would stand
   still for all that time.  */
static void interrupt(struct tracer *tracer, struct thread *thread)
{
    pid_t tid = thread->tid;
    thread->is_interrupted = ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) == 0;
    if (!thread->is_interrupted || thread->clock.cpu == sched_getcpu())
        return;
    for (uint64_t end = clock_now() + LONGEST_SPIN; clock_now() < end;)
        if (take_report(tracer, tid))
            return;
}

static void tick(struct tracer *tracer)
{
    /* From the last, since a thread may leave the table on the way.  */
    for (size_t i = tracer->threads.count; i-- > 0;) {
        struct thread *thread = i < tracer->threads.count ? tracer->threads.items[i] : NULL;
        if (!thread || thread->is_interrupted || thread->is_ending)
            continue;
        bool runs = thread_clock_poll(&thread->clock);
        if (tracer->event)
            counter_set_paused(&thread->counter, false);
        else if (runs && tracer->has_started && thread->repair.state == REPAIR_IDLE)
            interrupt(tracer, thread);
    }
}

enum wakening { BY_TIME, BY_NEWS, BY_LOSS_OF_FRONT };

static enum wakening wait_until(struct tracer *tracer, int reports, uint64_t time)
{
    struct pollfd ready[] = {{reports, POLLIN, 0}, {tracer->front.socket, POLLIN, 0}};
    uint64_t now = clock_now(), left = time > now ? time - now : 0;
    struct timespec timeout = {0, left < LONGEST_NAP ? (long)left : LONGEST_NAP};
    struct signalfd_siginfo ignored;
    struct front_signal received;
    if (ppoll(ready, tracer->is_leaving ? 1 : 2, &timeout, NULL) <= 0)
        return BY_TIME;
    if ((ready[0].revents && read(reports, &ignored, sizeof ignored) < 0) || !ready[1].revents)
        return BY_NEWS;
    if (!front_receive(&tracer->front, &received))
        return BY_LOSS_OF_FRONT;
    /* What the program sends to its group or to its ancestors is not meant to come back.  */
    if (!threads_find(&tracer->threads, received.sender))
        relay_add(&tracer->relay, &received);
    return BY_NEWS;
}

static bool has_thread_to_release(const struct tracer *tracer)
{
    ARRAY_EACH (thread, tracer->threads)
        if (!(*thread)->is_ending)
            return true;
    return false;
}

/* Our exit would let them go too, but not before the names are read, nor mend their calls.  */
static void leave(struct tracer *tracer, int reports)
{
    tracer->is_leaving = true;
    ARRAY_EACH (thread, tracer->threads) {
        counter_set_paused(&(*thread)->counter, true);
        (*thread)->is_ending |= ptrace(PTRACE_INTERRUPT, (*thread)->tid, NULL, NULL) != 0;
    }
    for (uint64_t end = clock_now() + SECOND; clock_now() < end;) {
        if (take_reports(tracer))
            continue;
        if (!has_thread_to_release(tracer))
            break;
        wait_until(tracer, reports, end);
    }
    while (tracer->threads.count)
        threads_remove(&tracer->threads, tracer->threads.items[0]);
    ARRAY_FREE(tracer->threads);
}

bool tracer_run(struct tracer *tracer, char **arguments)
{
    front_start(&tracer->front);
    tracer->status = EXIT_OWN_FAILURE;
    if ((tracer->program = launch(arguments, &tracer->front)) < 0)
        return false;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    int reports = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);

    bool has_more = false;
    for (enum wakening cause; !tracer->has_ended;) {
        cause = wait_until(tracer, reports, has_more ? 0 : tracer->timer.next_tick);
        if (cause == BY_LOSS_OF_FRONT)
            break;
        if (has_more || cause != BY_TIME)
            has_more = take_reports(tracer);
        if (!tracer->has_ended)
            relay_send(&tracer->relay, tracer->program);
        if (cpu_timer_tick(&tracer->timer))
            tick(tracer);
    }
    bool is_complete = tracer->has_ended && tracer->has_started;
    front_set_stopped(&tracer->front, 0);
    leave(tracer, reports);
    close(reports);
    return is_complete;
}
