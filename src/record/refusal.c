#include "record/refusal.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/proc.h"
#include "base/reader.h"
#include "record/task.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define YAMA "kernel.yama.ptrace_scope"

static int yama_scope(void)
{
    struct buf text = {0};
    read_whole_file("/proc/sys/kernel/yama/ptrace_scope", KIB, &text);
    int scope = is_digit((char)span_at(buf_span(&text), 0)) ? *text.ptr - '0' : 0;
    buf_free(&text);
    return scope;
}

/* The files in /proc of a process that may not be dumped belong to root.  */
static bool is_closed_to_its_owner(pid_t pid)
{
    struct stat status;
    int fd = proc_open(pid, "status");
    bool is_closed = fd >= 0 && fstat(fd, &status) == 0 && status.st_uid != geteuid();
    if (fd >= 0)
        close(fd);
    return is_closed;
}

static void add_cause(struct buf *out, pid_t pid, bool is_our_child)
{
    struct task_status status = {0}, own = {0};
    char tracer[TASK_NAME_SIZE] = "?";
    int scope = yama_scope();
    bool is_root = geteuid() == 0;
    task_read_status(getpid(), &own);
    bool exists = task_read_status(pid, &status) && status.state != 'Z';
    task_read_name(status.tracer, tracer);
    if (!exists)
        buf_add_string(out, "there is no such process, or it has ended; 'pgrep -a NAME' finds one");
    else if (status.tracer)
        buf_printf(out, "process %d (%s) traces it already; end that debugger or recorder first",
                   status.tracer, tracer);
    else if (!is_root && status.owner != geteuid())
        buf_printf(out, "it belongs to user %u; run mlrecord as that user, or with sudo",
                   status.owner);
    else if (scope == 3)
        buf_add_string(out, YAMA " is 3, which forbids all tracing until the next boot");
    else if (!is_root && scope > is_our_child)
        buf_printf(out, YAMA " is %d; use sudo, or allow it with 'sudo sysctl " YAMA "=%d'", scope,
                   is_our_child);
    else if (!is_root && is_closed_to_its_owner(pid))
        buf_add_string(out, "it is set-user-ID, has changed its user or forbids dumps; use sudo");
    else if (own.filters)
        buf_add_string(out, "a seccomp filter forbids ptrace; in a container, allow it, as with "
                            "--cap-add=SYS_PTRACE");
    else
        buf_add_string(out, "it has rights that this user lacks, or a security policy such as "
                            "SELinux's deny_ptrace or AppArmor forbids ptrace");
}

void explain_refusal(const char *name, pid_t pid, bool is_our_child, int error)
{
    struct buf cause = {0};
    add_cause(&cause, pid, is_our_child);
    diag_note_at(name, 0, "cannot trace it (%s): %s", strerror(error), buf_string(&cause));
    buf_free(&cause);
}
