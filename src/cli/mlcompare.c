#include "base/limits.h"
#include "base/temporary.h"
#include "cli/study.h"
#include "compare/keep.h"
#include "compare/pool.h"
#include "compare/rounds.h"
#include "compare/settings.h"
#include "compare/write.h"

#include <errno.h>
#include <getopt.h>
#include <libiberty.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { GC = AFTER_STUDY_OPTIONS, FAIL_ABOVE, TO, BY, THRESHOLD };
enum { DEFAULT_RUNS = 10, EXIT_SLOWER = 3 };

static const struct option_spec options[] = {
    {'n', "runs", "N", "for each command; 10 by default, after one to warm up"},
    {GC, "gc", NULL, "try the collector's usual settings on one command"},
    {FAIL_ABOVE, "fail-above", "PERCENT", "status 3 if CPU time grew by more, beyond noise"},
    {'o', "output", "DIR", "keep each command's runs as DIR/1.pprof, DIR/2.pprof, ..."},
    {TO, "to", "FORMAT", "text (the default), json or markdown"},
    {BY, "by", "WHAT", "function (the default), line, module, file, category, command or thread"},
    {THRESHOLD, "threshold", "PERCENT", "leave out colder rows; 0.5 by default"},
    {STUDY_MINE, "mine", "PATTERN", "these functions or files are mine; repeatable"},
    {STUDY_FOCUS, "focus", "PATTERN", "rows count only stacks that hold a match"},
    {STUDY_HIDE, "hide", "PATTERN", "drop matching frames; their time goes to the caller"},
    {STUDY_COLOR, "color", "[=WHEN]", "always, never or auto (on a terminal, unless NO_COLOR)"},
    {0},
};

static const struct command command = {
    "mlcompare", "[OPTION]... COMMAND COMMAND...\n   or: mlcompare [OPTION]... --gc COMMAND",
    "Run commands in turn, and show how their CPU time, elapsed time and peak memory differ from\n"
    "the first's, and in which functions.  A COMMAND is one argument, which sh -c runs.",
    options};

enum comparison_format { AS_TEXT, AS_JSON, AS_MARKDOWN };

struct compare_job {
    struct comparison comparison;
    uint32_t run_count;
    double most_slowdown; /* negative if none is given */
    double threshold;
    const char *folder;
    enum comparison_format format;
    struct study model;            /* has only the options, for each study to copy */
    ARRAY(struct study *) studies; /* of each command but the first */
};

static double parse_slowdown(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
        options_fail("--fail-above takes a percentage of 0 or more, such as 5, not '%s'", text);
    return percent;
}

static void parse_option(struct compare_job *job, int key)
{
    static const char *const formats[] = {"text", "json", "markdown", NULL};
    if (key == 'n') {
        if (!span_to_u32(span_of(optarg), &job->run_count) || !job->run_count ||
            job->run_count > LIMIT_RUNS)
            options_fail("-n takes a whole number from 1 to %d, not '%s'", LIMIT_RUNS, optarg);
    } else if (key == GC) {
        job->comparison.is_of_settings = true;
    } else if (key == FAIL_ABOVE) {
        job->most_slowdown = parse_slowdown(optarg);
    } else if (key == 'o') {
        job->folder = optarg;
    } else if (key == TO) {
        job->format = (enum comparison_format)options_choose("--to", optarg, formats);
    } else if (key == BY) {
        job->model.figures.kind = (enum row_kind)options_choose("--by", optarg, row_kind_names);
    } else if (key == THRESHOLD) {
        job->threshold = parse_threshold(optarg);
    } else {
        study_option(&job->model, key);
    }
}

static void parse_options(struct compare_job *job, int argc, char **argv)
{
    *job = (struct compare_job){.run_count = DEFAULT_RUNS,
                                .most_slowdown = -1,
                                .threshold = 0.5,
                                .model.figures.sort = BEST_FIGURE};
    for (int key; (key = options_next(&command, argc, argv)) != OPTIONS_END;)
        parse_option(job, key);
    bool is_of_settings = job->comparison.is_of_settings;
    if (is_of_settings ? argc - optind != 1 : argc - optind < 2)
        options_fail("give two commands or more, or --gc and one; put each in quotes with its "
                     "arguments, as in './prog input'");
    if (job->most_slowdown >= 0 && is_of_settings)
        options_fail("--fail-above does not go with --gc, where some settings are sure to be slow");
    if (job->most_slowdown >= 0 && job->run_count < FEWEST_RUNS)
        options_fail("too few runs for a verdict: --fail-above needs -n %d or more", FEWEST_RUNS);
    for (; optind < argc; optind++)
        ARRAY_PUSH(job->comparison.contenders)->command = xstrdup(argv[optind]);
}

static void copy_patterns(struct patterns_given *copy, const struct patterns_given *given)
{
    ARRAY_EACH (pattern, given->list)
        *ARRAY_PUSH(copy->list) = *pattern;
}

/* Just as mlreport --base would, of the kept files.  */
static bool study_pair(struct compare_job *job, const char *base, const char *path,
                       struct contender *contender)
{
    struct study *study = *ARRAY_PUSH(job->studies) = xcalloc(1, sizeof *study);
    study->sides[BASE].path = base;
    study->sides[CURRENT].path = path;
    study->figures = job->model.figures;
    copy_patterns(&study->mine_patterns, &job->model.mine_patterns);
    copy_patterns(&study->narrowing.focus, &job->model.narrowing.focus);
    copy_patterns(&study->narrowing.hide, &job->model.narrowing.hide);
    if (!study_load(study) || !study_reckon(study))
        return false;
    contender->figures = &study->figures;
    return true;
}

/* After a failure the rest goes on, since the runs were costly and their totals stand.  */
static bool keep_and_study(struct compare_job *job)
{
    const struct comparison *comparison = &job->comparison;
    bool is_kept = true, is_studied = true;
    const char *base = NULL;
    for (size_t i = 0; i < comparison->contenders.count; i++) {
        struct contender *contender = &comparison->contenders.items[i];
        struct span bytes = buf_span(&contender->pooled);
        is_kept &= !job->folder || keep_file(job->folder, i + 1, bytes);
        if (!is_studied || (comparison->is_of_settings && job->format != AS_JSON))
            continue;
        const char *path = temporary_path("mlcompare", "runs.pprof");
        is_studied =
            (path || diag_fail(NULL, 0, "cannot make a temporary folder: %s", strerror(errno))) &&
            write_whole_file(path, bytes) && (!i || study_pair(job, base, path, contender));
        base = i ? base : path;
    }
    return is_kept && is_studied;
}

static bool is_too_slow(const struct compare_job *job)
{
    const struct comparison *comparison = &job->comparison;
    bool has_one = false;
    ARRAY_EACH (contender, comparison->contenders) {
        const struct whole_change *change = &contender->changes[CPU_TIME];
        double least = comparison_percent(comparison, CPU_TIME, change->interval.low);
        if (job->most_slowdown < 0 || change->change != CHANGE_MORE || least <= job->most_slowdown)
            continue;
        diag_note("'%s' uses at least %.1f%% more CPU time than the first command, which is above "
                  "%g%%",
                  contender->command, least, job->most_slowdown);
        has_one = true;
    }
    return has_one;
}

static int report(struct compare_job *job)
{
    static comparison_writer *const writers[] = {write_comparison_text, write_comparison_json,
                                                 write_comparison_markdown};
    struct comparison *comparison = &job->comparison;
    ARRAY_EACH (contender, comparison->contenders)
        if (!pool_runs(contender))
            return EXIT_FAILURE;
    if (comparison->run_count < job->run_count)
        comparison_note(comparison, "Interrupted after %zu of %u rounds.", comparison->run_count,
                        job->run_count);
    comparison_judge(comparison);
    bool done = keep_and_study(job);
    struct writer out;
    writer_open(&out, NULL);
    writers[job->format](&(struct comparison_view){comparison, job->threshold,
                                                   study_wants_color(&job->model, STDOUT_FILENO)},
                         &out);
    writer_close(&out);
    if (job->format == AS_JSON)
        ARRAY_EACH (note, comparison->notes)
            diag_note("%s", *note);
    return comparison_has_verdicts(comparison) && is_too_slow(job) ? EXIT_SLOWER
           : done                                                  ? EXIT_SUCCESS
                                                                   : EXIT_FAILURE;
}

/* Before the runs, so that a slip does not cost them.  */
static bool check_folder(const struct compare_job *job)
{
    const struct comparison *comparison = &job->comparison;
    return !job->folder ||
           keep_check(job->folder,
                      comparison->is_of_settings ? most_settings() : comparison->contenders.count);
}

static int run(struct compare_job *job)
{
    struct launcher launcher = {0};
    if (!check_folder(job) || !launcher_start(&launcher))
        return EXIT_FAILURE;
    int status = run_rounds(&job->comparison, &launcher, job->run_count);
    if (!status && job->comparison.run_count)
        status = report(job);
    else if (!status)
        diag_note("interrupted before the first round was finished");
    launcher_stop(&launcher);
    return status;
}

int main(int argc, char **argv)
{
    struct compare_job job;
    parse_options(&job, argc, argv);
    int status = run(&job);
    ARRAY_EACH (study, job.studies) {
        study_free(*study);
        free(*study);
    }
    ARRAY_FREE(job.studies);
    study_free(&job.model);
    comparison_free(&job.comparison);
    /* So that a shell's loop stops too.  */
    if (launcher_interruption())
        raise(launcher_interruption());
    return status;
}
