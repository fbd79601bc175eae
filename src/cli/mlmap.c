#include "cli/options.h"
#include "image/make_map.h"
#include "languages/language.h"

#include <getopt.h>
#include <libiberty.h>

enum { RSSA = LONG_ONLY, IMAGE, DEBUG_DIR, BUILD_ID };

static const struct option_spec options[] = {
    {'o', "output", "FILE", "replace this file, all at once, in place of standard output"},
    {RSSA, "rssa", "DUMP", "MLton's dump; by default PROGRAM.implementProfiling.pre.rssa"},
    {IMAGE, "image", "NAME", "the program's name in reports, if it runs under another"},
    {DEBUG_DIR, "debug-dir", "DIR", "where separate debug files are; by default /usr/lib/debug"},
    {BUILD_ID, "build-id", NULL, "print only the program's build id"},
    {0},
};

static const struct command command = {
    "mlmap", "[OPTION]... PROGRAM",
    "Print the map from " ML_PROGRAM "'s symbols to source names and places.", options};

struct map_job {
    const char *program, *output, *dump, *image, *debug_dir;
    bool only_build_id;
};

static struct map_job parse_options(int argc, char **argv)
{
    struct map_job job = {.debug_dir = "/usr/lib/debug"};
    for (int key; (key = options_next(&command, argc, argv)) != OPTIONS_END;) {
        if (key == 'o')
            job.output = optarg;
        else if (key == RSSA)
            job.dump = optarg;
        else if (key == IMAGE)
            job.image = optarg;
        else if (key == DEBUG_DIR)
            job.debug_dir = optarg;
        else
            job.only_build_id = true;
    }
    if (optind == argc)
        options_fail("no program is given");
    if (optind + 1 < argc)
        options_fail("a map is of one program, but '%s' follows the first", argv[optind + 1]);
    job.program = argv[optind];
    if (job.image && !span_trim(span_basename(span_of(job.image))).len)
        options_fail("--image needs a file name");
    inputs_note(job.program);
    inputs_note(job.dump);
    if (inputs_include(file_id_of_path(job.output)))
        options_fail("-o would replace the input '%s'", job.output);
    return job;
}

static bool write_output(const struct map_job *job, struct binary *binary, struct writer *out)
{
    if (job->only_build_id) {
        buf_add(&out->buf, buf_span(&binary->build_id));
        buf_add_char(&out->buf, '\n');
        return true;
    }
    /* A profiler shows the file that was run, and not a link to it.  */
    char *path = lrealpath(job->program);
    struct map_writer writer = {
        .out = out,
        .binary = binary,
        .image = span_basename(span_of(job->image ? job->image : path)),
    };
    bool written = binary_read_symbols(binary, job->debug_dir);
    inputs_note(binary->debug_path);
    written = written && make_map(binary, job->dump, &writer);
    map_writer_free(&writer);
    free(path);
    return written;
}

int main(int argc, char **argv)
{
    diag_set_program(command.name);
    struct map_job job = parse_options(argc, argv);
    struct binary binary;
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    bool done = binary_open(&binary, job.program) && writer_open(&out, job.output) &&
                write_output(&job, &binary, &out);
    if (done)
        writer_close(&out);
    binary_close(&binary);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
