#include "cli/progress.h"

#include "base/span.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 2 };

static volatile sig_atomic_t ticks, watched_fd;
static volatile off_t watched_size;

/* A handler may not call printf.  */
static char *put_number(char *at, long number)
{
    long unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *at++ = (char)('0' + number / unit % 10);
    return at;
}

static void say(struct span text)
{
    if (write(STDERR_FILENO, text.ptr, text.len) < 0)
        signal(SIGALRM, SIG_IGN);
}

/* The cursor goes back to the left, so that a message takes the line over.  */
static void tick(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    char line[80], *at = put_number(stpcpy(line, "reading, "), (++ticks + 1) / TICKS_A_SECOND);
    at = stpcpy(at, " s");
    if (watched_size)
        at = stpcpy(
            put_number(stpcpy(at, ", "), 100 * lseek(watched_fd, 0, SEEK_CUR) / watched_size), "%");
    say(span_between(line, stpcpy(at, "\r")));
    errno = saved;
}

void progress_start(int fd)
{
    if (!isatty(STDERR_FILENO))
        return;
    struct stat status;
    watched_fd = fd;
    watched_size = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    const struct timeval period = {.tv_usec = 1000000 / TICKS_A_SECOND};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

void progress_stop(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (ticks)
        say(SPAN("                              \r"));
    ticks = 0;
}
