/* A signal that is sent to mlrecord is meant for the program.  One that is sent to their whole
   process group must not reach the program twice, so each waits a moment for a sign of its twin.
   All zeros is an empty relay.  */
#ifndef MLFILT_RECORD_RELAY_H
#define MLFILT_RECORD_RELAY_H

#include "base/array.h"
#include "record/front.h"

enum sighting {
    SEEN_IN_PROGRAM, /* which has stopped to take it */
    SEEN_BY_TRACER,  /* which is in that group too */
};

struct relay {
    ARRAY(struct waiting_signal) waiting; /* in order of arrival */
    ARRAY(struct seen_signal) seen;
};

void relay_add(struct relay *relay, const struct front_signal *received);
void relay_see(struct relay *relay, enum sighting where, int number, pid_t sender);
/* Send those that have waited long enough, and give the time for the next.  */
uint64_t relay_send(struct relay *relay, pid_t program);
void relay_free(struct relay *relay);

static inline bool is_stop_signal(int number)
{
    return number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

#endif
