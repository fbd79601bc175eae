#include "record/syscall_repair.h"

#include "base/buf.h"
#include "base/proc.h"
#include "record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's own results.  The middle one restarts a call unless a handler runs first, and
   then becomes EINTR: just what the program would have seen.  */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { SYSCALL_LENGTH = 2, LARGEST_TRANSFER = 0x7ffff000 };
/* Two for each call.  They are slow, and the thread may never use that socket again.  */
enum { MOST_STOPS_FOR_ERROR = 2000 };

static int64_t result_of(const struct user_regs_struct *registers)
{
    return is_64_bit(registers) ? (int64_t)registers->rax : (int32_t)registers->rax;
}

bool syscall_is_entering(const struct user_regs_struct *registers)
{
    return result_of(registers) == -ENOSYS;
}

bool syscall_is_broken(const struct user_regs_struct *registers)
{
    int64_t error = -result_of(registers);
    return is_in_syscall(registers) &&
           (error == EINTR || (error >= FIRST_RESTART && error <= LAST_RESTART));
}

enum file_kind { OTHER_FILE, PIPE, MEMORY_DEVICE, DEVICE, TCP_SOCKET, UNIX_STREAM, OTHER_SOCKET };

static enum file_kind socket_kind(const char *path)
{
    char protocol[32] = "";
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    if (span_starts(span_of(protocol), "TCP"))
        return TCP_SOCKET;
    return strcmp(protocol, "UNIX-STREAM") == 0 ? UNIX_STREAM : OTHER_SOCKET;
}

static enum file_kind kind_of(pid_t tid, int fd)
{
    struct buf path = {0};
    buf_printf(&path, "/proc/%d/fd/%d", tid, fd);
    struct stat status;
    mode_t mode = stat(buf_string(&path), &status) == 0 ? status.st_mode : 0;
    enum file_kind kind = OTHER_FILE;
    if (S_ISSOCK(mode))
        kind = socket_kind(buf_string(&path));
    else if (S_ISFIFO(mode))
        kind = PIPE;
    else if (S_ISCHR(mode))
        kind = major(status.st_rdev) == MEM_MAJOR && minor(status.st_rdev) <= 9 ? MEMORY_DEVICE
                                                                                : DEVICE;
    buf_free(&path);
    return kind;
}

static bool may_block(pid_t tid, int fd)
{
    struct buf name = {0};
    buf_printf(&name, "fdinfo/%d", fd);
    uint64_t flags = proc_field(tid, buf_string(&name), "flags:", 8);
    buf_free(&name);
    return !(flags & O_NONBLOCK);
}

/* Such a filter may kill the thread for a call that it does not make itself.  */
static bool has_own_filter(pid_t tid)
{
    return proc_status(tid, "Seccomp:", 10) != proc_status(getpid(), "Seccomp:", 10) ||
           proc_status(tid, "Seccomp_filters:", 10) !=
               proc_status(getpid(), "Seccomp_filters:", 10);
}

/* A socket raises SIGPIPE only in a call that has sent nothing, so the rest must not.  A pipe
   raises it in either case.  */
static bool send_quietly(pid_t tid, struct user_regs_struct *registers)
{
    if (registers->orig_rax == SYS_write) {
        if (has_own_filter(tid))
            return false;
        registers->orig_rax = SYS_sendto;
        registers->r10 = registers->r8 = registers->r9 = 0;
    }
    registers->r10 |= MSG_NOSIGNAL;
    return !(registers->r10 & MSG_DONTWAIT);
}

/* Change REGISTERS, of a call that has moved DONE bytes, to ask for the rest, if a stop can have
   cut it short.  A write to a regular file, or one that does not wait, had a reason of its own.  */
static bool ask_for_rest(pid_t tid, struct user_regs_struct *registers, uint64_t done)
{
    uint64_t call = registers->orig_rax;
    unsigned long long *buffer = call == SYS_getrandom ? &registers->rdi : &registers->rsi;
    unsigned long long *size = call == SYS_getrandom ? &registers->rsi : &registers->rdx;
    int fd = (int)registers->rdi;
    if (done >= *size || done >= LARGEST_TRANSFER)
        return false;
    *buffer += done;
    *size -= done;
    if (call == SYS_getrandom)
        return true;
    if (call == SYS_read)
        return kind_of(tid, fd) == MEMORY_DEVICE;
    bool waits_for_all = call == SYS_recvfrom &&
                         (registers->r10 & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL;
    if (!waits_for_all && call != SYS_write && call != SYS_sendto)
        return false;
    enum file_kind kind = kind_of(tid, fd);
    if (kind == OTHER_FILE || !may_block(tid, fd))
        return false;
    if (waits_for_all)
        return kind == TCP_SOCKET || kind == UNIX_STREAM;
    return kind == PIPE || kind == MEMORY_DEVICE || kind == DEVICE || send_quietly(tid, registers);
}

/* Or else a run of ignored signals would put off its timeout for ever.  */
static bool shorten_wait(struct syscall_repair *repair, struct user_regs_struct *registers,
                         uint64_t asleep_since)
{
    int timeout = (int)registers->r10;
    if ((registers->orig_rax != SYS_epoll_wait && registers->orig_rax != SYS_epoll_pwait) ||
        timeout <= 0)
        return false;
    if (!repair->deadline)
        repair->deadline = asleep_since + (uint64_t)timeout * MILLISECOND;
    uint64_t now = clock_now();
    registers->r10 = now < repair->deadline ? (repair->deadline - now) / MILLISECOND + 1 : 0;
    return true;
}

void syscall_restart(pid_t tid, const struct user_regs_struct *registers)
{
    /* A close that fails has closed all the same.  */
    if (!is_in_syscall(registers) || result_of(registers) != -EINTR ||
        registers->orig_rax == SYS_close)
        return;
    struct user_regs_struct again = *registers;
    again.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, tid, NULL, &again);
}

void syscall_repair(struct syscall_repair *repair, pid_t tid,
                    const struct user_regs_struct *registers, uint64_t asleep_since)
{
    if (!is_in_syscall(registers))
        return;
    struct user_regs_struct again = *registers;
    int64_t result = result_of(registers);
    if (is_64_bit(registers) &&
        (result > 0 ? ask_for_rest(tid, &again, (uint64_t)result)
                    : result == -EINTR && shorten_wait(repair, &again, asleep_since))) {
        repair->state = REPAIR_ENTERING;
        repair->broken = *registers;
        again.rax = again.orig_rax;
        again.rip -= SYSCALL_LENGTH;
        ptrace(PTRACE_SETREGS, tid, NULL, &again);
    } else {
        syscall_restart(tid, registers);
    }
}

static bool ends_connection(int64_t error)
{
    return error == ECONNRESET || error == ECONNABORTED || error == ETIMEDOUT ||
           error == EHOSTUNREACH || error == ENETUNREACH;
}

/* The rest of a transfer has ended with the registers NOW.  */
static void add_rest(struct syscall_repair *repair, pid_t tid, const struct user_regs_struct *now)
{
    int64_t result = result_of(now);
    int fd = (int)now->rdi;
    if (result > 0) {
        repair->broken.rax += now->rax;
    } else if (!syscall_is_broken(now)) {
        /* Out of its call, or the stop for an ignored SIGPIPE would ask again, for ever.  */
        repair->broken.orig_rax = UINT64_MAX;
        if (ends_connection(-result) && kind_of(tid, fd) == TCP_SOCKET)
            repair->owed = (struct owed_error){(int)-result, fd, MOST_STOPS_FOR_ERROR};
    }
}

static bool is_sending(uint64_t call)
{
    return call == SYS_write || call == SYS_writev || call == SYS_sendto || call == SYS_sendmsg ||
           call == SYS_sendfile;
}

static bool is_receiving(uint64_t call)
{
    return call == SYS_read || call == SYS_readv || call == SYS_recvfrom || call == SYS_recvmsg;
}

/* Without its error, the socket would give a reader the end of the file, and a writer SIGPIPE.  */
static void hand_over_error(struct syscall_repair *repair, pid_t tid, struct user_regs_struct *now)
{
    struct owed_error *owed = &repair->owed;
    owed->stops_left--;
    if (!is_64_bit(now) || (int)now->rdi != owed->fd)
        return;
    if (now->orig_rax == SYS_close || kind_of(tid, owed->fd) != TCP_SOCKET) {
        owed->stops_left = 0;
        return;
    }
    if (syscall_is_entering(now) && is_sending(now->orig_rax)) {
        repair->state = REPAIR_FAILING;
        repair->broken = *now;
        repair->broken.rax = -(unsigned long long)owed->number;
        /* No descriptor, so that the call does nothing.  */
        now->rdi = UINT64_MAX;
    } else if (is_receiving(now->orig_rax) && result_of(now) == 0) {
        now->rax = -(unsigned long long)owed->number;
    } else {
        return;
    }
    owed->stops_left = 0;
    ptrace(PTRACE_SETREGS, tid, NULL, now);
}

void syscall_repair_advance(struct syscall_repair *repair, pid_t tid)
{
    struct user_regs_struct now;
    enum repair_state state = repair->state;
    repair->state = state == REPAIR_ENTERING ? REPAIR_IN_CALL : REPAIR_IDLE;
    if (state == REPAIR_ENTERING || ptrace(PTRACE_GETREGS, tid, NULL, &now) != 0)
        return;
    if (state == REPAIR_IDLE) {
        if (repair->owed.stops_left)
            hand_over_error(repair, tid, &now);
        return;
    }
    if (state == REPAIR_IN_CALL && result_of(&repair->broken) < 0)
        repair->broken.rax = now.rax;
    else if (state == REPAIR_IN_CALL)
        add_rest(repair, tid, &now);
    if (result_of(&now) != -EINTR)
        repair->deadline = 0;
    ptrace(PTRACE_SETREGS, tid, NULL, &repair->broken);
}

void syscall_repair_cancel(struct syscall_repair *repair, pid_t tid)
{
    if (repair->state == REPAIR_ENTERING)
        ptrace(PTRACE_SETREGS, tid, NULL, &repair->broken);
    repair->state = REPAIR_IDLE;
}
