/* What mlreport and mlannotate share: their options, and the steps from a profile's name to its
   figures.  Give it the options, then call study_load, study_reckon and study_free.  */
#ifndef MLFILT_CLI_STUDY_H
#define MLFILT_CLI_STUDY_H

#include "analysis/figures.h"
#include "cli/map_options.h"
#include "cli/narrowing.h"
#include "cli/options.h"
#include "sources/find_source.h"

enum {
    STUDY_BASE = LONG_ONLY,
    STUDY_MINE,
    STUDY_FOCUS,
    STUDY_HIDE,
    STUDY_COMMAND,
    STUDY_THREAD,
    STUDY_TIME,
    STUDY_IDLE,
    STUDY_FOLD,
    STUDY_EVENT,
    STUDY_COLOR,
    STUDY_NO_AUTO_MAP,
    AFTER_STUDY_OPTIONS
};

/* clang-format off */
#define STUDY_OPTIONS \
    {STUDY_BASE, "base", "PROFILE", "compare with this earlier profile"}, \
    {STUDY_MINE, "mine", "PATTERN", "these functions or files are mine; repeatable"}, \
    {STUDY_FOCUS, "focus", "PATTERN", "only stacks that hold a match"}, \
    {STUDY_HIDE, "hide", "PATTERN", "drop matching frames; their time goes to the caller"}, \
    {STUDY_COMMAND, "command", "PATTERN", "only these programs; repeatable"}, \
    {STUDY_THREAD, "thread", "PATTERN", "only these threads, by name or number; repeatable"}, \
    {STUDY_TIME, "time", "FROM-TO", "only this stretch, in seconds from the start"}, \
    {STUDY_IDLE, "idle", NULL, "also count the time of threads that wait for work"}, \
    {STUDY_FOLD, "fold-recursion", NULL, "one frame for a recursion, mutual ones included"}, \
    {'m', "map", "FILE", "take names and lines from this map; a later one wins"}, \
    {'e', "exe", "FILE", "take them from this program, as mlmap would"}, \
    {'I', "include", "DIR", "look for sources here too; repeatable"}, \
    {'o', "output", "FILE", "write this in place of standard output"}, \
    {STUDY_EVENT, "event", "NAME", "go by this event; the first by default"}, \
    {STUDY_COLOR, "color", "[=WHEN]", "always, never or auto (on a terminal, unless NO_COLOR)"}, \
    {STUDY_NO_AUTO_MAP, "no-auto-map", NULL, "do not look for IMAGE.map"}
/* clang-format on */

struct study_side {
    const char *path;
    struct resolver resolver;
    struct functions functions;
    struct profile profile;
    int64_t saved_at; /* as in struct input */
};

struct study {
    struct map_options maps;
    struct finder finder;
    struct patterns_given mine_patterns;
    struct narrow_options narrowing;
    const char *output, *event;
    bool folds_recursion, no_auto_map;
    bool shows_all_events; /* and not only the main one */
    enum row_kind columns; /* for runners, each has an event in place of the profile's others */
    bool keeps_times;
    enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } color;

    struct study_side sides[SIDE_COUNT];
    struct profile *profiles[SIDE_COUNT]; /* those of the sides that were loaded */
    struct selection mine;
    struct buf mine_rule;
    struct figures figures; /* its kind and sort are the caller's to set */
};

/* KEY is one of STUDY_OPTIONS, with its optarg.  */
void study_option(struct study *study, int key);
/* After the last option.  */
void study_operands(struct study *study, int argc, char **argv);
double parse_threshold(const char *text);
bool study_wants_color(const struct study *study, int fd);

/* Read, name, expand and narrow, and set the figures' profiles and events.  Reports a failure.
 */
bool study_load(struct study *study);
/* For an output with a column for each event in every row.  Reports a failure.  */
bool study_check_events(const struct study *study);
/* Choose what is mine, make the figures, and then fold recursion if that is asked for: folding
   takes frames away that the figures need.  Reports a failure.  */
bool study_reckon(struct study *study);
/* Gives false if a map was found that could not be used.  */
bool study_free(struct study *study);

#endif
