#include "record/front.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void leave_standard_streams(void)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    /* One that was closed from the start may be a descriptor of ours by now.  */
    for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            dup2(null, fd);
    close(null);
}

/* The tracer takes a stop back first by a message and then by SIGCONT.  So a stop that is made
   pending before we look for the message is undone by one or the other.  */
static void stop_by(int number, int socket)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) > 0)
        sigtimedwait(&only, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static void pass_on_signal(int signals, int socket, pid_t tracer)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD ||
        (pid_t)info.ssi_pid == tracer)
        return;
    struct front_signal message = {(int)info.ssi_signo, info.ssi_code, (pid_t)info.ssi_pid};
    send(socket, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static _Noreturn void stand_in(int signals, int socket, pid_t tracer)
{
    leave_standard_streams();
    for (int stop, status;;) {
        struct pollfd ready[] = {{signals, POLLIN, 0}, {socket, POLLIN, 0}};
        poll(ready, 2, -1);
        if (ready[0].revents) {
            pass_on_signal(signals, socket, tracer);
        } else if (ready[1].revents && recv(socket, &stop, sizeof stop, 0) == sizeof stop) {
            if (stop)
                stop_by(stop, socket);
        } else if (ready[1].revents && waitpid(tracer, &status, 0) == tracer) {
            if (WIFSIGNALED(status))
                diag_note("the tracer ended early (%s), so there is no recording",
                          strsignal(WTERMSIG(status)));
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OWN_FAILURE);
        }
    }
}

void front_start(struct front *front)
{
    sigset_t all;
    sigfillset(&all);
    *front = (struct front){.pid = getpid()};
    sigprocmask(SIG_BLOCK, &all, &front->first_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &front->first_child_action);

    int sockets[2], signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t tracer = -1;
    if (signals < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 ||
        (tracer = fork()) < 0) {
        diag_note("cannot start the tracer: %s", strerror(errno));
        exit(EXIT_OWN_FAILURE);
    }
    close(sockets[tracer != 0]);
    if (tracer)
        stand_in(signals, sockets[0], tracer);
    close(signals);
    front->socket = sockets[1];
}

bool front_receive(const struct front *front, struct front_signal *received)
{
    return recv(front->socket, received, sizeof *received, 0) == sizeof *received;
}

void front_set_stopped(struct front *front, int signal_number)
{
    if (front->is_stopped == (signal_number != 0) || getppid() != front->pid)
        return;
    front->is_stopped = signal_number != 0;
    if (signal_number != SIGSTOP)
        send(front->socket, &signal_number, sizeof signal_number, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (signal_number == SIGSTOP || !signal_number)
        kill(front->pid, signal_number ? SIGSTOP : SIGCONT);
}
