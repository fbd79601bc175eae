/* The options that leave out a part of a profile: --command, --thread, --time, --focus, --hide,
   and the lack of --idle.  */
#ifndef MLFILT_CLI_NARROWING_H
#define MLFILT_CLI_NARROWING_H

#include "analysis/figures.h"
#include "profile/narrow.h"

struct patterns_given {
    ARRAY(const char *) list;
};

/* IDLE_APART is as IDLE_DROPPED, but keeps the samples in an event of their own.  */
enum idle_use { IDLE_DROPPED, IDLE_APART, IDLE_SHOWN, IDLE_UNMARKED };

struct narrow_options {
    struct patterns_given commands, threads, focus, hide;
    enum idle_use idle;
    bool has_time;
    struct stretch time;
    struct buf words; /* what was kept, for a heading */
};

/* Exits if TEXT is not FROM-TO.  */
void narrow_parse_time(struct narrow_options *options, const char *text);
/* Apply them to the PROFILES of FIGURES, whose FUNCTIONS they are, and tell the figures what is
   left.  Reports a failure.  */
bool narrow_profiles(struct narrow_options *options, struct figures *figures,
                     struct profile *const profiles[SIDE_COUNT],
                     struct functions *const functions[SIDE_COUNT]);
void narrow_options_free(struct narrow_options *options);

/* Warns of a pattern that matches nothing, and reports one that is wrong.  */
bool select_patterns(struct selection *selection, const char *option,
                     const struct patterns_given *patterns,
                     struct profile *const profiles[SIDE_COUNT]);

#endif
