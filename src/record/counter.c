#include "record/counter.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OVERFLOW_SIGNAL = SIGURG };

static int open_event(struct perf_event_attr attributes, pid_t tid)
{
    attributes.size = sizeof attributes;
    attributes.disabled = true;
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static const char *explain(int error)
{
    if (error == EACCES || error == EPERM)
        return "it is denied to this user, by kernel.perf_event_paranoid or a container's policy; "
               "without -e, mlrecord needs no permission";
    if (error == EINVAL)
        return "this machine cannot sample it, or not so often (kernel.perf_event_max_sample_rate)";
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == ENOSYS)
        return "this machine does not have it; a virtual one often has no hardware counters";
    return strerror(error);
}

bool counted_event_prepare(struct counted_event *event, const char *name, uint64_t period,
                           unsigned frequency)
{
    *event = (struct counted_event){.name = name};
    struct perf_event_attr *attributes = &event->attributes;
    if (!event_parse(name, attributes))
        return false;
    if (attributes->type == PERF_TYPE_SOFTWARE &&
        attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        return diag_fail(NULL, 0, "cannot sample %s: each sample would cause one", name);
    attributes->freq = !period;
    attributes->sample_period = period ? period : frequency;
    attributes->exclude_hv = attributes->exclude_kernel || attributes->exclude_user;

    int fd = open_event(*attributes, 0);
    /* Most users may count only what happens outside the kernel.  */
    if (fd < 0 && errno == EACCES && !attributes->exclude_user) {
        attributes->exclude_kernel = attributes->exclude_hv = true;
        fd = open_event(*attributes, 0);
    }
    if (fd < 0)
        return diag_fail(NULL, 0, "cannot sample %s: %s", name, explain(errno));
    close(fd);
    return true;
}

void counter_open(struct thread_counter *counter, struct counted_event *event, pid_t tid)
{
    int fd = open_event(event->attributes, tid);
    *counter = (struct thread_counter){.fd = fd};
    if (fd < 0 || fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) != 0 ||
        fcntl(fd, F_SETSIG, OVERFLOW_SIGNAL) != 0 || fcntl(fd, F_SETFL, O_ASYNC) != 0 ||
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
        diag_once(&event->has_warned, "some threads have no samples of %s: %s", event->name,
                  strerror(errno));
}

bool counter_sent(const struct thread_counter *counter, const siginfo_t *info)
{
    return info->si_signo == OVERFLOW_SIGNAL && info->si_code == POLL_IN &&
           info->si_fd == counter->fd;
}

uint64_t counter_claim(struct thread_counter *counter)
{
    uint64_t count, before = counter->claimed;
    if (read(counter->fd, &count, sizeof count) == sizeof count)
        counter->claimed = count;
    return counter->claimed - before;
}

void counter_set_paused(struct thread_counter *counter, bool is_paused)
{
    if (counter->is_paused != is_paused)
        ioctl(counter->fd, is_paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
    counter->is_paused = is_paused;
}

void counter_close(struct thread_counter *counter)
{
    if (counter->fd >= 0)
        close(counter->fd);
    counter->fd = -1;
}
