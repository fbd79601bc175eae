/* mlrecord is two processes.  The front is the one that the shell started: it stands in for the
   program, by passing on the signals that it gets, stopping when the program stops, and ending
   with the tracer's status.  So the tracer never stops, and outlives a killed front for long
   enough to let the program go.  */
#ifndef MLFILT_RECORD_FRONT_H
#define MLFILT_RECORD_FRONT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALED = 128 };

struct front {
    pid_t pid;
    int socket;
    bool is_stopped;
    /* As we were started, and as the program must be.  */
    sigset_t first_mask;
    struct sigaction first_child_action;
};

struct front_signal {
    int number, code;
    pid_t sender;
};

/* Returns only in the tracer, which has every signal blocked.  */
void front_start(struct front *front);
/* Call this when the socket is readable.  False if the front has been killed.  */
bool front_receive(const struct front *front, struct front_signal *received);
/* Stop the front with this signal, or with 0 let it go on.  */
void front_set_stopped(struct front *front, int signal_number);
/* Let go of standard input and output, so that they close when the program closes them.  */
void leave_standard_streams(void);

#endif
