/* A signal that is sent to mlrecord is meant for the program.  One that is sent to their whole
   process group must not reach the program twice, so each waits a moment for its twin to show.
   All zeros is an empty relay.  */
#ifndef MLFILT_RECORD_RELAY_H
#define MLFILT_RECORD_RELAY_H

#include "record/front.h"

struct relay {
    struct relayed_signal {
        uint64_t due; /* 0 if none waits */
        pid_t sender;
        uint64_t delivered_at; /* when the program itself last got this signal */
        pid_t delivered_from;
    } signals[NSIG];
    unsigned waiting;
};

void relay_add(struct relay *relay, const struct front_signal *received);
/* The program is about to get this signal.  */
void relay_see(struct relay *relay, const siginfo_t *info);
/* Send those that have waited long enough.  */
void relay_send(struct relay *relay, pid_t program);

static inline bool is_stop_signal(int number)
{
    return number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

#endif
