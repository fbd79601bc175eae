#include "analysis/advice.h"
#include "cli/study.h"
#include "views/source/writers.h"

#include <getopt.h>

enum { TO = AFTER_STUDY_OPTIONS, BY, ALL, THRESHOLD, CONTEXT, TREE };

static const struct option_spec options[] = {
    {TO, "to", "FORMAT", "source (the default), quickfix, json, html or callgrind"},
    {BY, "by", "WHAT", "a column for each command or thread"},
    {ALL, "all", NULL, "show whole files, and every function"},
    {THRESHOLD, "threshold", "PERCENT", "leave out colder lines; 0.1, or 0 for quickfix"},
    {CONTEXT, "context", "LINES", "show this many round a hot line; 3 by default"},
    {TREE, "tree", "DIR", "write annotated copies of the sources under DIR"},
    STUDY_OPTIONS,
    {0},
};

static const struct command command = {
    "mlannotate", "[OPTION]... [PROFILE]",
    "Show a profile of " ML_PROGRAM " on its source.  PROFILE is a pprof file,\n"
    "perf.data or a profiler's text.  By default it is standard input or, if that is empty,\n"
    "the newer of ml.pprof and perf.data.",
    options};

struct annotate_job {
    struct study study;
    struct source_view view;
    annotation_writer *write;
    const char *tree;
};

static annotation_writer *parse_format(const char *text)
{
    static const char *const names[] = {"source", "quickfix", "json", "html", "callgrind", NULL};
    static annotation_writer *const writers[] = {
        write_source, write_quickfix, write_annotation_json, write_html, write_callgrind};
    return writers[options_choose("--to", text, names)];
}

static void parse_option(struct annotate_job *job, int key)
{
    switch (key) {
    case TO:
        job->write = parse_format(optarg);
        break;
    case BY:
        job->study.columns = (enum row_kind)(
            COMMAND_ROWS + options_choose("--by", optarg, row_kind_names + COMMAND_ROWS));
        break;
    case ALL:
        job->view.whole_files = true;
        break;
    case THRESHOLD:
        job->view.threshold = parse_threshold(optarg);
        break;
    case CONTEXT:
        if (!span_to_u32(span_of(optarg), &job->view.context))
            options_fail("--context takes a number of lines, not '%s'", optarg);
        break;
    case TREE:
        job->tree = optarg;
        break;
    default:
        study_option(&job->study, key);
    }
}

static void parse_options(struct annotate_job *job, int argc, char **argv)
{
    job->write = write_source;
    job->view = (struct source_view){.threshold = -1, .context = 3};
    for (int key; (key = options_next(&command, argc, argv)) != OPTIONS_END;)
        parse_option(job, key);
    if (job->view.threshold < 0)
        job->view.threshold = job->write == write_quickfix ? 0 : 0.1;
    if (job->tree && !*job->tree)
        options_fail("--tree needs the name of a folder");
    if (job->tree && job->write == write_source)
        job->write = write_overview;
    /* These show no change, and a comparison merges the functions that it cannot match.  */
    if (job->write == write_callgrind || job->write == write_quickfix)
        job->study.sides[BASE].path = NULL;
    /* The page adds up whole stacks for a stretch of time, and folds a copy of them.  */
    if (job->write == write_html) {
        job->study.keeps_times |= !job->study.sides[BASE].path;
        if (job->study.narrowing.idle == IDLE_DROPPED && !job->study.sides[BASE].path)
            job->study.narrowing.idle = IDLE_APART;
        job->view.starts_folded = job->study.folds_recursion;
        job->study.folds_recursion = false;
    }
    job->study.shows_all_events = true;
    study_operands(&job->study, argc, argv);
}

static bool write_out(struct annotate_job *job, const struct annotation *annotation)
{
    struct writer out;
    if ((job->tree && !write_copies(annotation, job->tree)) ||
        !writer_open(&out, job->study.output))
        return false;
    job->view.color = study_wants_color(&job->study, out.fd);
    job->write(annotation, &job->view, &out);
    writer_close(&out);
    return true;
}

static bool run(struct annotate_job *job)
{
    struct study *study = &job->study;
    if (!study_load(study) || !study_check_events(study) || !study_reckon(study))
        return false;
    struct annotation annotation = {&study->figures, .saved_at = study->sides[CURRENT].saved_at,
                                    .seeks_gone = job->write == write_html};
    struct buf advice = {0};
    if (add_advice(&advice, &study->figures) == ADVICE_MIXED_BLOCKS)
        diag_note("%s", buf_string(&advice));
    buf_free(&advice);
    annotation_make(&annotation, &study->finder);
    if (!annotation.has_places)
        diag_note(study->sides[CURRENT].resolver.maps.maps.count
                      ? "no sample has a place in the source; is the map of this program, and was "
                        "that built with " ML_BUILD_ADVICE "?"
                      : "the report does not say where its functions are; add '-e PROGRAM' or "
                        "'-m MAP'");
    bool done = write_out(job, &annotation);
    annotation_free(&annotation);
    return done;
}

int main(int argc, char **argv)
{
    struct annotate_job job = {0};
    parse_options(&job, argc, argv);
    bool done = run(&job);
    return study_free(&job.study) && done ? EXIT_SUCCESS : EXIT_FAILURE;
}
