/* mlrecord is two processes.  The front is the one that the shell started: it stands in for the
   program, by passing on the signals that it gets, stopping when the program stops, and ending as
   the program ended.  So the tracer never stops, and outlives a killed front for long enough to
   let the program go.  */
#ifndef MLFILT_RECORD_FRONT_H
#define MLFILT_RECORD_FRONT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct front {
    int output; /* set this first: the descriptor that -o names, or -1 */

    pid_t pid;
    int socket;
    bool is_stopped;
    bool is_left_behind; /* the tracer will not end soon, so the front must not wait for it */
    /* As we were started, and as the program must be.  */
    sigset_t first_mask;
    struct sigaction first_child_action;
};

struct front_signal {
    int number, code;
    pid_t sender;
    uid_t owner;
    uint64_t value;
};

/* Returns only in the tracer, which has every signal blocked.  */
void front_start(struct front *front);
/* Call this when the socket is readable.  False if the front has been killed.  */
bool front_receive(const struct front *front, struct front_signal *received);
/* Stop the front with this signal, or with 0 let it go on.  */
void front_set_stopped(struct front *front, int signal_number);
/* Let go of the descriptors that are the program's, so that they close when it closes them.  Only
   standard error and the output stay.  */
void front_close_inherited(const struct front *front);
/* Let go of those two as well, and of the front.  */
void front_abandon(struct front *front);
/* Have the front end with this STATUS, which is as wait gives it.  Then end this process.  */
void front_end(const struct front *front, int status);

#endif
