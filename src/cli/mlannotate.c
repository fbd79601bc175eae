#include "annotate/steps.h"
#include "annotate/writers.h"
#include "cli/map_options.h"
#include "cli/options.h"
#include "profile/input.h"
#include "profile/report.h"

#include <getopt.h>
#include <unistd.h>

enum { TO = LONG_ONLY, ALL, THRESHOLD, CONTEXT, TREE, EVENT, COLOR, NO_AUTO_MAP };

static const struct option_spec options[] = {
    {'m', "map", "FILE", "take names and lines from this map; a later one wins"},
    {'e', "exe", "FILE", "take them from this program, as mlmap would"},
    {'I', "include", "DIR", "look for sources here too; repeatable"},
    {TO, "to", "FORMAT", "source (the default), quickfix, json, html or callgrind"},
    {'o', "output", "FILE", "write this in place of standard output"},
    {ALL, "all", NULL, "show whole files, and every function"},
    {THRESHOLD, "threshold", "PERCENT", "leave out colder lines; 0.1, or 0 for quickfix"},
    {CONTEXT, "context", "LINES", "show this many round a hot line; 3 by default"},
    {TREE, "tree", "DIR", "write annotated copies of the sources under DIR"},
    {EVENT, "event", "NAME", "sort and colour by this event; the first by default"},
    {COLOR, "color", "[=WHEN]", "always, never or auto (on a terminal, unless NO_COLOR)"},
    {NO_AUTO_MAP, "no-auto-map", NULL, "do not look for IMAGE.map"},
    {0},
};

static const struct command command = {
    "mlannotate", "[OPTION]... [REPORT]",
    "Show a profile of " ML_PROGRAM " on its source.  REPORT is the text of\n"
    "perf script, perf report, opreport or another profiler; standard input by default.",
    options};

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct annotate_job {
    struct resolver resolver;
    struct map_options maps;
    struct finder finder;
    struct view view;
    annotation_writer *write;
    enum color color;
    const char *input, *output, *tree, *event;
};

static annotation_writer *parse_format(const char *text)
{
    static const char *const names[] = {"source", "quickfix", "json", "html", "callgrind", NULL};
    static annotation_writer *const writers[] = {
        write_source, write_quickfix, write_annotation_json, write_html, write_callgrind};
    return writers[options_choose("--to", text, names)];
}

static double parse_threshold(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        options_fail("--threshold takes a percentage from 0 to 100, such as 0.5, not '%s'", text);
    return percent;
}

static void parse_option(struct annotate_job *job, int key)
{
    static const char *const colors[] = {"auto", "always", "never", NULL};
    switch (key) {
    case 'I':
        *ARRAY_PUSH(job->finder.folders) = optarg;
        break;
    case 'o':
        job->output = optarg;
        break;
    case TO:
        job->write = parse_format(optarg);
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
    case EVENT:
        job->event = optarg;
        break;
    case COLOR:
        job->color = optarg ? (enum color)options_choose("--color", optarg, colors) : COLOR_ALWAYS;
        break;
    case NO_AUTO_MAP:
        job->resolver.maps.no_auto_map = true;
        break;
    default:
        map_options_add(&job->maps, key, optarg);
    }
}

static void parse_options(struct annotate_job *job, int argc, char **argv)
{
    job->write = write_source;
    job->view = (struct view){.threshold = -1, .context = 3};
    for (int key; (key = options_next(&command, argc, argv)) != OPTIONS_END;)
        parse_option(job, key);
    if (job->view.threshold < 0)
        job->view.threshold = job->write == write_quickfix ? 0 : 0.1;
    if (argc - optind > 1)
        options_fail("give one report, not both '%s' and '%s'; a program goes after -e",
                     argv[optind], argv[optind + 1]);
    job->input = argv[optind];
    if (job->tree && !*job->tree)
        options_fail("--tree needs the name of a folder");
    if (job->tree && job->write == write_source)
        job->write = write_overview;
}

static bool wants_color(enum color color, int fd)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return color == COLOR_ALWAYS || (color == COLOR_AUTO && isatty(fd) && !(refusal && *refusal) &&
                                     !(terminal && strcmp(terminal, "dumb") == 0));
}

static bool write_out(struct annotate_job *job, const struct annotation *annotation)
{
    struct writer out;
    if (job->output && annotation_has_source(annotation, job->output))
        return diag_fail(job->output, 0, "this is one of the sources; give -o another name");
    if ((job->tree && !write_tree(annotation, job->tree)) || !writer_open(&out, job->output))
        return false;
    job->view.color = wants_color(job->color, out.fd);
    job->write(annotation, &job->view, &out);
    writer_close(&out);
    return true;
}

static bool annotate(struct annotate_job *job, const struct profile *profile)
{
    uint32_t event;
    if (!profile_choose_event(profile, job->event, &event))
        return false;
    struct annotation annotation = {0};
    collect_samples(&annotation, profile, event);
    resolver_advise(&job->resolver);
    if (!annotation.references.count)
        diag_note(job->resolver.maps.maps.count
                      ? "no sample has a place in the source; is the map of this program, and was "
                        "that built with " ML_BUILD_ADVICE "?"
                      : "the report does not say where its functions are; add '-e PROGRAM' or "
                        "'-m MAP'");
    place_samples(&annotation, &job->finder);
    mark_lines(&annotation);
    bool done = write_out(job, &annotation);
    annotation_free(&annotation);
    return done;
}

static bool run(struct annotate_job *job)
{
    struct input input;
    if (!map_options_load(&job->maps, &job->resolver.maps) ||
        !input_open(&input, job->input, &job->resolver))
        return false;
    struct functions functions = {0};
    struct profile profile = {.detail = KEEP_LINES};
    bool done = input_check_maps(&input) &&
                functions_init(&functions, &job->resolver, BY_FUNCTION, true) &&
                read_text_profile(&input.reader, &job->resolver, &profile);
    done = input_close(&input) && done;
    if (done)
        profile_name(&profile, &functions);
    done = done && annotate(job, &profile);
    profile_free(&profile);
    functions_free(&functions);
    return done && !job->resolver.maps.failed;
}

int main(int argc, char **argv)
{
    struct annotate_job job = {0};
    parse_options(&job, argc, argv);
    bool done = run(&job);
    finder_free(&job.finder);
    resolver_free(&job.resolver);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
