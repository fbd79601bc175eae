#include "record/tracer.h"

#include "record/accounts.h"
#include "record/join.h"
#include "record/launch.h"
#include "record/leave.h"
#include "record/reap.h"
#include "record/stops.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Asking for one thread is quick, while asking for any, with 0, goes through them all.  */
static siginfo_t next_stop(pid_t tid)
{
    siginfo_t report = {0};
    waitid(tid ? P_PID : P_ALL, (id_t)tid, &report, WSTOPPED | WNOHANG | __WALL);
    return report;
}

static void take_stop(struct tracer *tracer, pid_t tid)
{
    siginfo_t report = next_stop(tid);
    if (report.si_pid)
        stops_handle(tracer, report.si_pid, report.si_status);
}

/* The kernel names the youngest thread first.  So all stops are fetched before any thread goes on,
   or one that stops often would keep the older ones waiting.  */
static size_t take_round_of_stops(struct tracer *tracer)
{
    enum { MOST_IN_A_ROUND = 64 };
    struct {
        pid_t tid;
        int code;
    } stops[MOST_IN_A_ROUND];
    size_t count = 0;
    for (siginfo_t report; count < MOST_IN_A_ROUND && (report = next_stop(0)).si_pid; count++) {
        stops[count].tid = report.si_pid;
        stops[count].code = report.si_status;
    }
    for (size_t i = count; i-- > 0;)
        stops_handle(tracer, stops[i].tid, stops[i].code);
    return count;
}

bool tracer_take_stops(struct tracer *tracer)
{
    enum { MOST_AT_ONCE = 16 };
    enum reaping found = REAPED;
    unsigned count = 0;
    for (; count < MOST_AT_ONCE && (found = reap_next(tracer)) == REAPED; count++)
        ;
    size_t stops = found == NOTHING_TO_REAP ? 0 : take_round_of_stops(tracer);
    /* More may be there, and their SIGCHLD has been taken.  */
    if (found == REAPED || found == STOP_COMES_FIRST || stops)
        tracer->next_reaping = time_now();
    return count || stops;
}

static void take_own_signals(struct tracer *tracer)
{
    struct signalfd_siginfo received[8];
    ssize_t size = read(tracer->signals, received, sizeof received);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *received; i++) {
        if (received[i].ssi_signo != SIGCHLD)
            relay_see(&tracer->relay, SEEN_BY_TRACER, (int)received[i].ssi_signo,
                      (pid_t)received[i].ssi_pid);
        else if (received[i].ssi_code == CLD_TRAPPED || received[i].ssi_code == CLD_STOPPED)
            take_stop(tracer, (pid_t)received[i].ssi_pid);
    }
}

/* A process that we joined is not ours to signal, so a signal is meant for mlrecord itself.  */
static void take_own_order(struct tracer *tracer, int number)
{
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
        tracer->is_told_to_end = true;
    else if (is_stop_signal(number))
        front_set_stopped(&tracer->front, number);
    else if (number == SIGCONT)
        tracer->front.is_stopped = false;
}

static void take_message(struct tracer *tracer)
{
    struct front_signal received;
    if (!front_receive(&tracer->front, &received))
        tracer->has_lost_front = true;
    else if (tracer->joins)
        take_own_order(tracer, received.number);
    /* What the program sends to its group or to its ancestors is not meant to come back.  */
    else if (tracer_stands_in(tracer) && !threads_find(&tracer->threads, received.sender))
        relay_add(&tracer->relay, &received);
}

void tracer_serve(struct tracer *tracer, uint64_t until)
{
    struct pollfd ready[] = {{tracer->signals, POLLIN, 0},
                             {tracer->has_lost_front ? -1 : tracer->front.socket, POLLIN, 0}};
    until = least(until, tracer->next_reaping);
    struct timespec timeout = to_timespec(least(excess(until, time_now()), SECOND));
    ppoll(ready, COUNT_OF(ready), &timeout, NULL);
    if (ready[0].revents)
        take_own_signals(tracer);
    if (ready[0].revents || tracer->next_reaping != NEVER)
        tracer_take_stops(tracer);
    if (ready[1].revents)
        take_message(tracer);
}

/* Threads stand still until we get a CPU.  Since Linux 6.12, a short time slice gets one soonest.
 */
static void ask_to_run_promptly(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } scheduling = {0};
    prctl(PR_SET_TIMERSLACK, 1);
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0)
        return;
    scheduling.slice = 100 * MICROSECOND;
    if (scheduling.policy == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

/* This comes after the program is started, so that it inherits none of it.  */
static void settle_in(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    ask_to_run_promptly();
    /* So "pkill -9 mlrecord" leaves us to tidy up.  */
    prctl(PR_SET_NAME, "ml-tracer");
    srand48((long)time_now());
}

static uint64_t end_of_recording(const struct tracer *tracer)
{
    return tracer->duration && tracer->phase == PHASE_RECORDING
               ? tracer->recording->start + tracer->duration
               : NEVER;
}

bool tracer_run(struct tracer *tracer)
{
    sigset_t all;
    sigfillset(&all);
    front_start(&tracer->front);
    tracer->harmless_filters = errand_try_own_filters();
    tracer->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    tracer->status = W_EXITCODE(EXIT_OWN_FAILURE, 0);
    tracer->next_reaping = NEVER;
    if (!tracer->joins && !launch(tracer, tracer->arguments))
        return false;
    front_close_inherited(&tracer->front);
    settle_in();
    /* Out of the job, so that a signal to all of it leaves us to tidy up.  */
    if (tracer->joins && (setsid() < 0 || !join(tracer, tracer->joins)))
        return false;

    while (!tracer->has_ended && !tracer->has_lost_front && !tracer->is_told_to_end &&
           time_now() < end_of_recording(tracer)) {
        uint64_t next =
            least(relay_send(&tracer->relay, tracer->program), end_of_recording(tracer));
        tracer_serve(tracer, least(next, accounts_take_census(tracer)));
    }
    if (tracer->joins || !tracer->has_ended)
        tracer->status = W_EXITCODE(EXIT_SUCCESS, 0);
    bool has_recording = tracer->phase == PHASE_RECORDING && !tracer->has_lost_front;
    if (!tracer->joins)
        front_set_stopped(&tracer->front, 0);
    accounts_close_all(tracer);
    leave(tracer);
    return has_recording;
}

void tracer_free(struct tracer *tracer)
{
    while (tracer->threads.count)
        threads_remove(&tracer->threads, ARRAY_LAST(tracer->threads));
    ARRAY_FREE(tracer->threads);
    ARRAY_FREE(tracer->samplers);
    ARRAY_FREE(tracer->tap_plans);
    heap_sampler_free(tracer);
    relay_free(&tracer->relay);
}
