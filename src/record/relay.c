#include "record/relay.h"

#include "record/clock.h"

enum { PATIENCE = 20 * MILLISECOND, LONGEST_BETWEEN_TWINS = 200 * MILLISECOND };

/* A terminal signals the whole group, but a hang-up may go to the session's leader alone.  */
static bool is_from_terminal(const struct front_signal *received)
{
    int number = received->number;
    return received->code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_stop_signal(number));
}

/* As in the kernel, the later of a stop and a SIGCONT wins.  */
static bool undoes(int later, int earlier)
{
    return later == SIGCONT ? is_stop_signal(earlier) : is_stop_signal(later) && earlier == SIGCONT;
}

static void forget(struct relay *relay, int number)
{
    relay->waiting -= relay->signals[number].due != 0;
    relay->signals[number].due = 0;
}

void relay_add(struct relay *relay, const struct front_signal *received)
{
    if (is_from_terminal(received))
        return;
    for (int other = 1; other < NSIG; other++)
        if (undoes(received->number, other))
            forget(relay, other);
    struct relayed_signal *slot = &relay->signals[received->number];
    if (slot->due)
        return;
    slot->due = clock_now() + PATIENCE;
    slot->sender = received->sender;
    relay->waiting++;
}

void relay_see(struct relay *relay, const siginfo_t *info)
{
    for (int other = 1; other < NSIG; other++)
        if (undoes(info->si_signo, other))
            relay->signals[other].delivered_at = 0;
    if (info->si_code != SI_USER && info->si_code != SI_KERNEL)
        return;
    relay->signals[info->si_signo].delivered_at = clock_now();
    relay->signals[info->si_signo].delivered_from = info->si_pid;
}

void relay_send(struct relay *relay, pid_t program)
{
    for (int number = 1; number < NSIG && relay->waiting; number++) {
        struct relayed_signal *slot = &relay->signals[number];
        if (!slot->due || clock_now() < slot->due)
            continue;
        if (slot->delivered_from != slot->sender || !slot->delivered_at ||
            slot->delivered_at + LONGEST_BETWEEN_TWINS < slot->due)
            kill(program, number);
        slot->delivered_at = 0;
        forget(relay, number);
    }
}
