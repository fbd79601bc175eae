#include "record/launch.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/proc.h"
#include "base/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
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
    sigaction(SIGCHLD, &front->first_child_action, NULL);
    sigprocmask(SIG_SETMASK, &front->first_mask, NULL);
    execvp(arguments[0], arguments);
    int error = errno;
    bool is_unknown = !strchr(arguments[0], '/') && !is_on_path(arguments[0]);
    diag_note_at(arguments[0], 0, "%s", is_unknown ? "command not found" : strerror(error));
    _exit(is_unknown || error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static const char *why_forbidden(pid_t child)
{
    struct buf text = {0};
    read_whole_file("/proc/sys/kernel/yama/ptrace_scope", KIB, &text);
    int scope = span_at(buf_span(&text), 0);
    buf_free(&text);
    if (proc_status(child, "TracerPid:", 10))
        return "a debugger, strace or another mlrecord traces it already";
    if (scope == '3' || (scope == '2' && geteuid() != 0))
        return "kernel.yama.ptrace_scope forbids it; that setting must be 0 or 1";
    if (proc_status(getpid(), "Seccomp:", 10))
        return "a seccomp filter forbids ptrace; in a container, allow it, as with "
               "--cap-add=SYS_PTRACE";
    return "a security policy, such as SELinux's deny_ptrace or AppArmor, forbids ptrace";
}

/* There are a few for each thread and for each mapped file.  */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

pid_t launch(char **arguments, const struct front *front)
{
    int gate[2];
    pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        diag_note_at(arguments[0], 0, "cannot start it: %s", strerror(errno));
        return -1;
    }
    close(gate[child == 0]);
    if (child == 0)
        become_program(arguments, front, gate[0]);

    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;
    if (ptrace(PTRACE_SEIZE, child, NULL, options) != 0 || write(gate[1], "", 1) != 1) {
        int error = errno;
        diag_note_at(arguments[0], 0, "cannot trace it (%s): %s", strerror(error),
                     why_forbidden(child));
        close(gate[1]);
        waitpid(child, NULL, 0);
        return -1;
    }
    close(gate[1]);
    leave_standard_streams();
    allow_many_descriptors();
    return child;
}
