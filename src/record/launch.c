#include "record/launch.h"

#include "base/diag.h"
#include "record/refusal.h"
#include "record/stops.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* execvp also says EACCES when a folder of PATH is closed to us, and the name is in none.  */
static bool is_on_path(const char *name)
{
    const char *variable = getenv("PATH");
    struct buf path = {0};
    bool found = false;
    for (struct span rest = span_of(variable ? variable : ""); rest.len && !found; path.len = 0) {
        struct span folder = span_take_field(&rest, ':');
        buf_printf(&path, "%.*s%s%s", SPAN_ARG(folder), folder.len ? "/" : "", name);
        found = access(buf_string(&path), F_OK) == 0;
    }
    buf_free(&path);
    return found;
}

static _Noreturn void become_program(char **arguments, const struct front *front, int gate)
{
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(EXIT_OWN_FAILURE);
    sample_signal_ignore_here();
    sigaction(SIGCHLD, &front->first_child_action, NULL);
    sigprocmask(SIG_SETMASK, &front->first_mask, NULL);
    execvp(arguments[0], arguments);
    int error = errno;
    bool is_unknown = !strchr(arguments[0], '/') && !is_on_path(arguments[0]);
    diag_note_at(arguments[0], 0, "%s", is_unknown ? "command not found" : strerror(error));
    _exit(is_unknown || error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool launch(struct tracer *tracer, char **arguments)
{
    int gate[2];
    pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        diag_note_at(arguments[0], 0, "cannot start it: %s", strerror(errno));
        return false;
    }
    close(gate[child == 0]);
    if (child == 0)
        become_program(arguments, &tracer->front, gate[0]);

    /* Before the gate, since the child then comes to ignore our signal.  */
    struct thread *thread = threads_add(&tracer->threads, child);
    if (thread && thread->process->cover == COVER_MISSING)
        thread->process->cover = COVER_OURS;
    if (ptrace(PTRACE_SEIZE, child, NULL, (long)TRACING_OPTIONS) != 0 ||
        write(gate[1], "", 1) != 1) {
        explain_refusal(arguments[0], child, true, errno);
        close(gate[1]);
        waitpid(child, NULL, 0);
        return false;
    }
    close(gate[1]);
    tracer->program = child;
    return true;
}
