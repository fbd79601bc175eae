#include "base/limits.h"
#include "cli/options.h"
#include "pprof/pprof.h"
#include "profile/transform.h"
#include "record/closing.h"
#include "record/output.h"
#include "record/to_profile.h"
#include "record/tracer.h"

#include <getopt.h>
#include <inttypes.h>
#include <sys/wait.h>

#define DEFAULT_OUTPUT "ml.pprof"

enum { MAX_DEPTH = LONG_ONLY, DURATION, WALL, HEAP };
enum { DEFAULT_FREQUENCY = 349, DEFAULT_DEPTH = 20000 };

static const struct option_spec options[] = {
    {'o', "output", "FILE", "write this in place of " DEFAULT_OUTPUT},
    {'p', "pid", "PID", "join this running process, in place of starting one"},
    {DURATION, "duration", "SECONDS", "stop recording then, and let the program run on"},
    {WALL, "wall", NULL, "also sample the threads that wait"},
    {HEAP, "heap", NULL, "sample allocation in place of time, and follow what stays live"},
    {'F', "frequency", "HZ", "samples for each second of CPU time; 349 by default"},
    {'e', "event", "EVENT", "sample this event of perf's, such as page-faults"},
    {'c', "period", "PERIOD", "one sample for so many events of -e, or bytes of --heap"},
    {MAX_DEPTH, "max-depth", "N", "cut stacks after N frames; 20000 by default"},
    {0},
};

static const struct command command = {
    "mlrecord", "[OPTION]... [--] PROGRAM [ARGUMENT]...\n   or: mlrecord [OPTION]... -p PID",
    "Run a program, and record its whole call stacks for mlreport and mlannotate.", options};

struct record_job {
    const char *output, *event;
    uint64_t frequency, period, max_depth;
    char **arguments;
    pid_t pid;
    uint64_t duration;
    bool is_wall, is_heap;
};

static uint64_t number_argument(const char *option, uint64_t most)
{
    uint64_t number;
    if (!span_to_number(span_of(optarg), 10, &number) || number < 1 || number > most)
        options_fail("%s takes a whole number from 1 to %" PRIu64 ", not '%s'", option, most,
                     optarg);
    return number;
}

static uint64_t duration_argument(void)
{
    char *end;
    double seconds = strtod(optarg, &end);
    if (end == optarg || (*end && strcmp(end, "s") != 0) || !(seconds >= 0.001 && seconds <= 1e9))
        options_fail("--duration takes a number of seconds, such as 10 or 0.5, not '%s'", optarg);
    return (uint64_t)(seconds * SECOND);
}

static struct record_job parse_options(int argc, char **argv)
{
    struct record_job job = {.output = DEFAULT_OUTPUT, .max_depth = DEFAULT_DEPTH};
    /* What follows the program's name is the program's.  */
    for (int key; optind < argc && argv[optind][0] == '-' && argv[optind][1] &&
                  (key = options_next(&command, argc, argv)) != OPTIONS_END;) {
        if (key == 'o')
            job.output = optarg;
        else if (key == 'p')
            job.pid = (pid_t)number_argument("-p", INT32_MAX);
        else if (key == DURATION)
            job.duration = duration_argument();
        else if (key == WALL)
            job.is_wall = true;
        else if (key == HEAP)
            job.is_heap = true;
        else if (key == 'F')
            job.frequency = number_argument("-F", LIMIT_FREQUENCY);
        else if (key == 'e')
            job.event = optarg;
        else if (key == 'c')
            job.period = number_argument("-c", INT64_MAX);
        else
            job.max_depth = number_argument("--max-depth", LIMIT_DEPTH);
    }
    if (optind == argc && !job.pid)
        options_fail("no program is given, and no -p");
    if (optind < argc && job.pid)
        options_fail("give -p or a program, not both; --duration says how long to record");
    if (job.is_wall && job.event)
        options_fail("give --wall or -e, not both");
    if (job.is_heap && (job.is_wall || job.event || job.frequency))
        options_fail("--heap samples bytes, so it goes with none of --wall, -e and -F");
    if (job.is_heap && job.period && job.period < SHORTEST_HEAP_PERIOD)
        options_fail("with --heap, -c takes %d bytes or more", SHORTEST_HEAP_PERIOD);
    if (job.period && !job.event && !job.is_heap)
        options_fail("-c needs -e or --heap; for CPU time, give -F");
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
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    recording_to_profile(recording, &profile, &resolver.maps);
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

static bool prepare(const struct record_job *job, struct tracer *tracer)
{
    if (!output_check(job->output) || !task_check_proc())
        return false;
    if (job->is_heap)
        return heap_sampler_prepare(tracer, job->period);
    if (job->is_wall)
        return waiting_prepare(tracer, SECOND / job->frequency);
    if (job->event)
        return event_counter_prepare(tracer, job->event, job->period, (unsigned)job->frequency);
    return cpu_clock_prepare(tracer, "cpu-clock", ALL_TIME, SECOND / job->frequency);
}

int main(int argc, char **argv)
{
    diag_set_program(command.name);
    struct record_job job = parse_options(argc, argv);
    struct live_recording recording = {.max_depth = job.max_depth};
    struct tracer tracer = {.recording = &recording,
                            .arguments = job.arguments,
                            .joins = job.pid,
                            .duration = job.duration,
                            .front.output = writer_named_descriptor(job.output)};
    int status = EXIT_OWN_FAILURE;
    if (prepare(&job, &tracer)) {
        if (tracer_run(&tracer)) {
            if (save(&job, &recording))
                say_closing_lines(&tracer, job.output);
            else
                tracer.status = W_EXITCODE(EXIT_OWN_FAILURE, 0);
        }
        front_end(&tracer.front, tracer.status);
        status = EXIT_SUCCESS;
    }
    tracer_free(&tracer);
    recording_free(&recording);
    return status;
}
