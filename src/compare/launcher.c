#include "compare/launcher.h"

#include "base/diag.h"
#include "base/install.h"
#include "base/limits.h"
#include "base/reader.h"
#include "base/temporary.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDER_MARK "mlrecord: "

enum { KEPT_ERRORS = 64 * KIB, LINES_SHOWN = 10, RECORDER_FAILURE = 125, SIGNAL_STATUS = 128 };

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier_actions[COUNT_OF(interruptions)];
static volatile sig_atomic_t interruption, running;

static void restore_actions(void)
{
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        sigaction(interruptions[i], &earlier_actions[i], NULL);
}

/* A second signal ends this program at once, for a command that ignores the first.  */
static void interrupt(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (interruption && info->si_code == SI_KERNEL) {
        restore_actions();
        raise(number);
    }
    interruption = number;
    /* A terminal's signal has gone to the whole group.  */
    if (running && info->si_code != SI_KERNEL)
        kill(running, number);
}

int launcher_interruption(void)
{
    return interruption;
}

bool launcher_start(struct launcher *launcher)
{
    launcher->recording_path = temporary_path("mlcompare", "run.pprof");
    launcher->errors_path = temporary_path("mlcompare", "errors");
    if (!launcher->recording_path || !launcher->errors_path)
        return diag_fail(NULL, 0, "cannot make a temporary folder: %s", strerror(errno));
    launcher->recorder = installed_program("mlrecord");
    /* With SIGCHLD ignored, there would be no status to wait for.  */
    signal(SIGCHLD, SIG_DFL);
    const struct sigaction action = {.sa_sigaction = interrupt,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        if (sigaction(interruptions[i], NULL, &earlier_actions[i]) == 0 &&
            earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(interruptions[i], &action, NULL);
    return true;
}

void launcher_stop(struct launcher *launcher)
{
    restore_actions();
    free(launcher->recorder);
    buf_free(&launcher->errors);
}

/* Gives 0 or an errno value.  */
static int spawn_and_wait(struct launcher *launcher, const char *command)
{
    char *frequency = format_text("--frequency=%u", launcher->frequency);
    const char *arguments[] = {launcher->recorder,
                               "-o",
                               launcher->recording_path,
                               launcher->frequency ? frequency : "--",
                               "sh",
                               "-c",
                               command,
                               NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, launcher->errors_path,
                                     O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
    pid_t pid;
    int error = posix_spawn(&pid, *arguments, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(frequency);
    if (error)
        return error;
    running = pid;
    if (interruption)
        kill(pid, interruption);
    error = TEMP_FAILURE_RETRY(waitpid(pid, &launcher->status, 0)) < 0 ? errno : 0;
    running = 0;
    return error;
}

/* Add at most its last MOST bytes to OUT, and remove it.  Gives 0 or an errno value.  */
static int take_file(const char *path, off_t most, struct buf *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    if (most)
        lseek(fd, -most, SEEK_END);
    int error = out ? read_whole(fd, LIMIT_PPROF, out) : 0;
    close(fd);
    unlink(path);
    return error;
}

bool launcher_run(struct launcher *launcher, const char *command, struct buf *recording)
{
    launcher->errors.len = 0;
    int error = spawn_and_wait(launcher, command);
    take_file(launcher->errors_path, KEPT_ERRORS, &launcher->errors);
    int read_error = take_file(launcher->recording_path, 0, recording);
    if (error || (read_error && !launcher->status)) {
        buf_printf(&launcher->errors, RECORDER_MARK "%s: %s\n",
                   error ? launcher->recorder : launcher->recording_path,
                   strerror(error ? error : read_error));
        launcher->status = W_EXITCODE(RECORDER_FAILURE, 0);
    }
    return !launcher->status && !interruption;
}

static void show_line(struct span line)
{
    struct buf text = {0};
    add_printable(&text, line);
    fprintf(stderr, "    %s\n", buf_string(&text));
    buf_free(&text);
}

int launcher_report_failure(const struct launcher *launcher, const char *command)
{
    int status = launcher->status;
    if (WIFSIGNALED(status))
        diag_note("'%s' was ended by signal %d (%s)", command, WTERMSIG(status),
                  strsignal(WTERMSIG(status)));
    else
        diag_note("'%s' failed with status %d", command, WEXITSTATUS(status));
    struct span lines[LINES_SHOWN];
    size_t count = 0;
    for (struct span rest = buf_span(&launcher->errors); rest.len;) {
        struct span line = span_without_newline(span_take_line(&rest));
        const char *mark = span_search(line, RECORDER_MARK);
        if (mark && status != W_EXITCODE(RECORDER_FAILURE, 0))
            line = span_between(line.ptr, mark);
        if (line.len)
            lines[count++ % LINES_SHOWN] = line;
    }
    for (size_t i = count > LINES_SHOWN ? count - LINES_SHOWN : 0; i < count; i++)
        show_line(lines[i % LINES_SHOWN]);
    return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

void launcher_tell_warnings(const struct launcher *launcher)
{
    for (struct span rest = buf_span(&launcher->errors); rest.len;) {
        struct span line = span_without_newline(span_take_line(&rest));
        if (span_take(&line, RECORDER_MARK) && !span_search(line, launcher->recording_path))
            diag_note("%.*s", SPAN_ARG(line));
    }
}
