#include "record/syscall_repair.h"

#include "base/buf.h"
#include "record/clock.h"

#include <errno.h>
#include <linux/major.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

/* The kernel's own results.  The middle one restarts a call unless a handler runs first, and
   then becomes EINTR: just what the program would have seen.  */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { SYSCALL_LENGTH = 2, LARGEST_TRANSFER = 0x7ffff000 };

static int64_t result_of(const struct user_regs_struct *registers)
{
    return is_64_bit(registers) ? (int64_t)registers->rax : (int32_t)registers->rax;
}

bool syscall_is_broken(const struct user_regs_struct *registers)
{
    int64_t error = -result_of(registers);
    return is_in_syscall(registers) &&
           (error == EINTR || (error >= FIRST_RESTART && error <= LAST_RESTART));
}

/* Whether reading FD gives all that is asked for: as /dev/zero does, or a stream socket that is
   told to wait for all.  */
static bool fills_buffer(pid_t tid, int fd, bool is_socket)
{
    struct buf path = {0};
    buf_printf(&path, "/proc/%d/fd/%d", tid, fd);
    struct stat status;
    char protocol[32] = "";
    bool fills = false;
    if (is_socket && getxattr(buf_string(&path), "system.sockprotoname", protocol, 31) > 0)
        fills = span_starts(span_of(protocol), "TCP") || strcmp(protocol, "UNIX-STREAM") == 0;
    else if (!is_socket && stat(buf_string(&path), &status) == 0 && S_ISCHR(status.st_mode))
        fills = major(status.st_rdev) == MEM_MAJOR && minor(status.st_rdev) <= 9;
    buf_free(&path);
    return fills;
}

/* Change REGISTERS, of a call that has moved DONE bytes, to ask for the rest, if it owes any.  */
static bool ask_for_rest(pid_t tid, struct user_regs_struct *registers, uint64_t done)
{
    uint64_t call = registers->orig_rax;
    unsigned long long *buffer = call == SYS_getrandom ? &registers->rdi : &registers->rsi;
    unsigned long long *size = call == SYS_getrandom ? &registers->rsi : &registers->rdx;
    if (done >= *size || done >= LARGEST_TRANSFER)
        return false;
    *buffer += done;
    *size -= done;
    if (call == SYS_recvfrom)
        return (registers->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
               fills_buffer(tid, (int)registers->rdi, true);
    return call == SYS_write || call == SYS_sendto || call == SYS_getrandom ||
           (call == SYS_read && fills_buffer(tid, (int)registers->rdi, false));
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

void syscall_repair_advance(struct syscall_repair *repair, pid_t tid)
{
    struct user_regs_struct now;
    if (repair->state != REPAIR_IN_CALL) {
        repair->state = repair->state == REPAIR_ENTERING ? REPAIR_IN_CALL : REPAIR_IDLE;
        return;
    }
    repair->state = REPAIR_IDLE;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &now) != 0)
        return;
    if (result_of(&repair->broken) < 0)
        repair->broken.rax = now.rax;
    else if (result_of(&now) > 0)
        repair->broken.rax += now.rax;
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
