/* A server with threads, and a client that keeps it busy until standard input ends.  No signal has
   a handler, so each call that fails or comes back short is a fault.  The first argument is the
   number of workers; with 0 the first thread does the work. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 8, REPLY = 400000 };

static int connections[MOST_WORKERS][2];
static char reply[REPLY];

__attribute__((noipa)) void *think(void *unused)
{
    for (volatile int i = 0; i < 200000; i++)
        ;
    return unused;
}

__attribute__((noipa)) void in_new_thread(void) { think(NULL); }
__attribute__((noipa)) void in_new_child(void) { think(NULL); }

static void *help(void *unused)
{
    in_new_thread();
    return unused;
}

/* Every eighth request takes a new thread, or a new process where there are no threads. */
static void *serve(void *connection)
{
    int fd = *(int *)connection, poller = epoll_create1(0);
    struct epoll_event event = {EPOLLIN};
    struct iovec halves[] = {{reply, REPLY / 2}, {reply + REPLY / 2, REPLY / 2}};
    epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event);
    for (unsigned char request = 1;;) {
        if (epoll_wait(poller, &event, 1, 60000) != 1)
            exit(puts("a wait failed"));
        if (read(fd, &request, 1) != 1)
            return NULL;
        pthread_t helper;
        if (request % 8) {
            think(NULL);
        } else if (gettid() != getpid()) {
            pthread_create(&helper, NULL, help, NULL);
            pthread_join(helper, NULL);
        } else if (fork()) {
            wait(NULL);
        } else {
            in_new_child();
            _exit(0);
        }
        if (writev(fd, halves, 2) != REPLY)
            exit(puts("a reply was cut short"));
    }
}

static int be_client(int count)
{
    static char got[REPLY];
    long requests = 0;
    for (; poll(&(struct pollfd){0, POLLIN}, 1, 0) == 0; requests++) {
        for (int i = 0; i < count; i++)
            write(connections[i][1], &requests, 1);
        for (int i = 0; i < count; i++)
            if (recv(connections[i][1], got, REPLY, MSG_WAITALL) != REPLY || memcmp(got, reply, REPLY))
                return puts("a request was lost");
    }
    printf("%ld rounds\n", requests);
    return 0;
}

int main(int argc, char **argv)
{
    int workers = atoi(argv[1]), count = workers ? workers : 1;
    pthread_t threads[MOST_WORKERS];
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = 0; i < REPLY; i++)
        reply[i] = i % 251;
    for (int i = 0; i < count; i++)
        socketpair(AF_UNIX, SOCK_STREAM, 0, connections[i]);
    int is_server = fork() != 0;
    for (int i = 0; i < count; i++)
        close(connections[i][is_server]);
    if (!is_server)
        return be_client(count);
    for (int i = 0; i < workers; i++)
        pthread_create(&threads[i], NULL, serve, connections[i]);
    printf("%d\n", getpid());
    fflush(stdout);
    for (int i = 0; i < workers; i++)
        pthread_join(threads[i], NULL);
    return workers ? 0 : serve(connections[0]) != NULL;
}
