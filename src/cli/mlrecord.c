#include "base/limits.h"
#include "cli/options.h"
#include "pprof/pprof.h"
#include "profile/transform.h"
#include "record/output.h"
#include "record/to_profile.h"
#include "record/tracer.h"

#include <getopt.h>
#include <inttypes.h>

#define DEFAULT_OUTPUT "ml.pprof"

enum { MAX_DEPTH = LONG_ONLY };
enum { DEFAULT_FREQUENCY = 499, DEFAULT_DEPTH = 20000 };

static const struct option_spec options[] = {
    {'o', "output", "FILE", "write this in place of " DEFAULT_OUTPUT},
    {'F', "frequency", "HZ", "samples for each second of CPU time; 499 by default"},
    {'e', "event", "EVENT", "sample this event of perf's, such as page-faults"},
    {'c', "period", "PERIOD", "with -e, one sample for so many events"},
    {MAX_DEPTH, "max-depth", "N", "cut stacks after N frames; 20000 by default"},
    {0},
};

static const struct command command = {
    "mlrecord", "[OPTION]... [--] PROGRAM [ARGUMENT]...",
    "Run a program, and record its whole call stacks for mlreport and mlannotate.", options};

struct record_job {
    const char *output, *event;
    uint64_t frequency, period, max_depth;
    char **arguments;
};

static uint64_t number_argument(const char *option, uint64_t most)
{
    uint64_t number;
    if (!span_to_number(span_of(optarg), 10, &number) || number < 1 || number > most)
        options_fail("%s takes a whole number from 1 to %" PRIu64 ", not '%s'", option, most,
                     optarg);
    return number;
}

static struct record_job parse_options(int argc, char **argv)
{
    struct record_job job = {.output = DEFAULT_OUTPUT, .max_depth = DEFAULT_DEPTH};
    /* What follows the program's name is the program's.  */
    for (int key; optind < argc && argv[optind][0] == '-' && argv[optind][1] &&
                  (key = options_next(&command, argc, argv)) != OPTIONS_END;) {
        if (key == 'o')
            job.output = optarg;
        else if (key == 'F')
            job.frequency = number_argument("-F", LIMIT_FREQUENCY);
        else if (key == 'e')
            job.event = optarg;
        else if (key == 'c')
            job.period = number_argument("-c", INT64_MAX);
        else
            job.max_depth = number_argument("--max-depth", LIMIT_DEPTH);
    }
    if (optind == argc)
        options_fail("no program is given");
    if (job.period && !job.event)
        options_fail("-c needs -e; for the timer, give -F");
    if (job.period && job.frequency)
        options_fail("give -c or -F, not both");
    if (!*job.output || strcmp(job.output, "-") == 0)
        options_fail("-o needs a file, since standard output is the program's");
    if (!job.frequency)
        job.frequency = DEFAULT_FREQUENCY;
    job.arguments = argv + optind;
    return job;
}

static bool save(const struct record_job *job, struct live_recording *recording)
{
    struct resolver resolver = {0};
    struct functions functions;
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES};
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    recording_to_profile(recording, job->event ? job->event : "cpu-clock", &profile,
                         &resolver.maps);
    bool done =
        functions_init(&functions, &resolver, BY_FUNCTION, true) && writer_open(&out, job->output);
    if (done) {
        profile_name(&profile, &functions);
        profile_expand(&profile);
        pprof_write(&profile, 0, &out);
        output_close(&out);
    }
    profile_free(&profile);
    functions_free(&functions);
    resolver_free(&resolver);
    return done;
}

static void add_shell_word(struct buf *out, const char *word)
{
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= is_word(*at) || is_one_of(*at, "./-+,=:@%");
    buf_add_string(out, is_plain ? "" : "'");
    buf_add_string(out, *word == '-' ? "./" : "");
    for (; *word; word++)
        buf_add(out, *word == '\'' ? SPAN("'\\''") : (struct span){word, 1});
    buf_add_string(out, is_plain ? "" : "'");
}

static void say_closing_line(const struct record_job *job, const struct live_recording *recording)
{
    if (!recording->samples) {
        diag_note("0 samples in %s: the program %s", job->output,
                  job->event ? "had too few such events; try a smaller -c"
                             : "used too little CPU time; give it more work, or raise -F");
        return;
    }
    struct buf next = {0};
    /* Rounded down, so that 100% means all.  */
    uint64_t permille = recording->whole_samples * 1000 / recording->samples;
    add_shell_word(&next, job->output);
    diag_note("%" PRIu64 " sample%s, %" PRIu64 ".%" PRIu64
              "%% with whole stacks; next: mlreport %s",
              recording->samples, recording->samples == 1 ? "" : "s", permille / 10, permille % 10,
              buf_string(&next));
    buf_free(&next);
}

int main(int argc, char **argv)
{
    diag_set_program(command.name);
    struct record_job job = parse_options(argc, argv);
    struct counted_event event;
    struct live_recording recording = {.max_depth = job.max_depth};
    struct tracer tracer = {.recording = &recording, .event = job.event ? &event : NULL};
    if (!output_check(job.output) || !cpu_timer_start(&tracer.timer, (unsigned)job.frequency) ||
        (job.event &&
         !counted_event_prepare(&event, job.event, job.period, (unsigned)job.frequency)))
        return EXIT_OWN_FAILURE;

    if (tracer_run(&tracer, job.arguments)) {
        if (save(&job, &recording))
            say_closing_line(&job, &recording);
        else
            tracer.status = EXIT_OWN_FAILURE;
    }
    recording_free(&recording);
    return tracer.status;
}
