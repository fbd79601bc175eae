#include "compare/rounds.h"

#include "base/diag.h"
#include "compare/settings.h"

#include <libiberty.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Short runs have few samples at mlrecord's own frequency.  All commands get the same.  */
enum { SHORT_RUN_FREQUENCY = 997, MINUTE = 60 };
static const double SHORT_RUN_SECONDS = 1;

struct schedule {
    struct comparison *comparison;
    struct launcher *launcher;
    size_t round_count;
    bool shows_progress;
    double *seconds; /* that each command's last run took */
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clear_progress(const struct schedule *schedule)
{
    if (schedule->shows_progress)
        fputs("\r\033[K", stderr);
}

/* Each round starts one command later, so that none always runs first, or on one processor.  */
static size_t whose_turn(const struct schedule *schedule, size_t round, size_t turn)
{
    return (round + turn) % schedule->comparison->contenders.count;
}

static void show_time_left(const struct schedule *schedule, size_t round, size_t turn)
{
    double left = 0;
    size_t count = schedule->comparison->contenders.count;
    for (size_t at = 0; at < count; at++)
        left += schedule->seconds[whose_turn(schedule, round, at)] *
                (double)(schedule->round_count - round - (at < turn));
    bool is_long = left > 2 * MINUTE;
    fprintf(stderr, "Round %zu of %zu, command %zu of %zu; about %.0f %s left", round + 1,
            schedule->round_count, turn + 1, count, ceil(is_long ? left / MINUTE : left),
            is_long ? "min" : "s");
}

static bool run_timed(struct schedule *schedule, size_t id, struct buf *recording)
{
    double start = seconds_now();
    bool succeeded = launcher_run(schedule->launcher,
                                  schedule->comparison->contenders.items[id].command, recording);
    schedule->seconds[id] = seconds_now() - start;
    clear_progress(schedule);
    return succeeded;
}

static int failure_of(const struct schedule *schedule, size_t id)
{
    return launcher_interruption()
               ? 0
               : launcher_report_failure(schedule->launcher,
                                         schedule->comparison->contenders.items[id].command);
}

/* A heap of a fixed size may be too small for the program.  */
static void drop_setting(struct comparison *comparison, size_t id)
{
    struct contender *contender = &comparison->contenders.items[id];
    comparison_note(comparison, "The command fails with %s, so that is left out.",
                    contender->setting);
    contender_free(contender);
    memmove(contender, contender + 1, (--comparison->contenders.count - id) * sizeof *contender);
}

static int warm_up(struct schedule *schedule)
{
    struct comparison *comparison = schedule->comparison;
    struct buf recording = {0};
    int status = 0;
    for (size_t id = 0; id < comparison->contenders.count && !status && !launcher_interruption();) {
        if (schedule->shows_progress)
            fprintf(stderr, "Warming up, command %zu", id + 1);
        recording.len = 0;
        if (run_timed(schedule, id, &recording)) {
            if (!id || !comparison->is_of_settings)
                launcher_tell_warnings(schedule->launcher);
            if (!id++ && comparison->is_of_settings &&
                !add_settings(comparison, schedule->launcher, buf_span(&recording)))
                status = EXIT_FAILURE;
        } else if (id && comparison->is_of_settings && !launcher_interruption()) {
            drop_setting(comparison, id);
        } else {
            status = failure_of(schedule, id);
        }
    }
    buf_free(&recording);
    return status;
}

static int run_round(struct schedule *schedule, size_t round)
{
    struct comparison *comparison = schedule->comparison;
    for (size_t turn = 0; turn < comparison->contenders.count; turn++) {
        size_t id = whose_turn(schedule, round, turn);
        if (schedule->shows_progress)
            show_time_left(schedule, round, turn);
        if (!run_timed(schedule, id, ARRAY_PUSH(comparison->contenders.items[id].recordings)))
            return failure_of(schedule, id);
    }
    comparison->run_count++;
    return 0;
}

static bool runs_are_short(const struct schedule *schedule)
{
    for (size_t id = 0; id < schedule->comparison->contenders.count; id++)
        if (schedule->seconds[id] > SHORT_RUN_SECONDS)
            return false;
    return true;
}

int run_rounds(struct comparison *comparison, struct launcher *launcher, size_t round_count)
{
    const char *terminal = getenv("TERM");
    struct schedule schedule = {comparison, launcher, round_count,
                                .shows_progress = isatty(STDERR_FILENO) &&
                                                  !(terminal && strcmp(terminal, "dumb") == 0)};
    schedule.seconds = xcalloc(comparison->contenders.count + most_settings(), sizeof(double));
    int status = warm_up(&schedule);
    if (!status && !launcher_interruption() && !comparison->is_of_settings &&
        runs_are_short(&schedule))
        launcher->frequency = SHORT_RUN_FREQUENCY;
    for (size_t round = 0; round < round_count && !status && !launcher_interruption(); round++)
        status = run_round(&schedule, round);
    ARRAY_EACH (contender, comparison->contenders)
        if (contender->recordings.count > comparison->run_count)
            buf_free(&contender->recordings.items[--contender->recordings.count]);
    free(schedule.seconds);
    return status;
}
