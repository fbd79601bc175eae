#include "base/limits.h"
#include "cli/options.h"
#include "copy/named_copy.h"
#include "languages/language.h"
#include "map/map.h"
#include "mapmaker/embedded_map.h"
#include "mapmaker/heap.h"
#include "mapmaker/make_map.h"

#include <getopt.h>
#include <libiberty.h>
#include <unistd.h>

enum {
    RSSA = LONG_ONLY,
    ASSEMBLY,
    IMAGE,
    DEBUG_DIR,
    BUILD_ID,
    EMBED,
    IF_ML,
    NAMED_COPY,
    PERF_CACHE
};

static const struct option_spec options[] = {
    {'o', "output", "FILE", "replace this file, all at once, in place of standard output"},
    {RSSA, "rssa", "DUMP", "MLton's dump; by default PROGRAM.implementProfiling.pre.rssa"},
    {ASSEMBLY, "assembly", "PREFIX", "tell apart the functions in a block, by MLton's PREFIX.N.s"},
    {IMAGE, "image", "NAME", "the program's name in reports, if it runs under another"},
    {DEBUG_DIR, "debug-dir", "DIR", "where separate debug files are; by default " USUAL_DEBUG_DIR},
    {BUILD_ID, "build-id", NULL, "print only the program's build id"},
    {EMBED, "embed", NULL, "put the map into the program, in place of printing it"},
    {IF_ML, "if-ml", NULL, "print nothing for a binary without ML code"},
    {NAMED_COPY, "named-copy", "FILE", "write a copy of the program that has the source names"},
    {PERF_CACHE, "perf-cache", NULL, "hand such a copy to perf, for recordings old and new"},
    {0},
};

static const struct command command = {
    "mlmap", "[OPTION]... PROGRAM",
    "Print the map from " ML_PROGRAM "'s symbols to source names and places.", options};

struct map_job {
    const char *program, *output, *image, *copy, *debug_dir;
    struct map_request request;
    bool only_build_id, embeds, fills_cache;
};

static struct map_job parse_options(int argc, char **argv)
{
    struct map_job job = {.debug_dir = USUAL_DEBUG_DIR};
    for (int key; (key = options_next(&command, argc, argv)) != OPTIONS_END;) {
        if (key == 'o')
            job.output = optarg;
        else if (key == RSSA)
            job.request.dump = optarg;
        else if (key == ASSEMBLY)
            job.request.assembly = optarg;
        else if (key == IMAGE)
            job.image = optarg;
        else if (key == DEBUG_DIR)
            job.debug_dir = optarg;
        else if (key == EMBED)
            job.embeds = true;
        else if (key == IF_ML)
            job.request.only_ml = true;
        else if (key == NAMED_COPY)
            job.copy = optarg;
        else if (key == PERF_CACHE)
            job.fills_cache = true;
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
    if (job.embeds && job.only_build_id)
        options_fail("--build-id makes no map for --embed");
    if ((job.copy || job.fills_cache) && (job.output || job.embeds || job.only_build_id))
        options_fail("%s goes with none of -o, --embed and --build-id",
                     job.copy ? "--named-copy" : "--perf-cache");
    if (job.copy && !*job.copy)
        options_fail("--named-copy needs a file name");
    inputs_note(job.program);
    inputs_note(job.request.dump);
    if (inputs_include(file_id_of_path(job.output)))
        options_fail("-o would replace the input '%s'", job.output);
    if (inputs_include(file_id_of_path(job.copy)))
        options_fail("--named-copy would replace the input '%s'", job.copy);
    return job;
}

static bool write_map(const struct map_job *job, struct binary *binary, struct writer *out)
{
    /* A profiler shows the file that was run, and not a link to it.  */
    char *path = lrealpath(job->program);
    struct map_writer writer = {
        .out = out,
        .binary = binary,
        .image = span_basename(span_of(job->image ? job->image : path)),
    };
    bool written = make_map(binary, &job->request, &writer);
    map_writer_free(&writer);
    free(path);
    return written;
}

static bool print(const struct map_job *job, struct binary *binary)
{
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    if (!writer_open(&out, job->output))
        return false;
    if (job->only_build_id) {
        buf_add(&out.buf, buf_span(&binary->build_id));
        buf_add_char(&out.buf, '\n');
    } else if (!write_map(job, binary, &out)) {
        return false;
    }
    writer_close(&out);
    return true;
}

static bool make_text(const struct map_job *job, struct binary *binary, struct buf *text)
{
    struct writer memory = {.fd = WRITER_HOLDS_ALL};
    bool made = write_map(job, binary, &memory);
    *text = memory.buf;
    return made && (text->len <= LIMIT_MAP ||
                    diag_fail(job->program, 0, "its map is larger than the map limit"));
}

static bool embed(const struct map_job *job, struct binary *binary)
{
    struct buf text = {0};
    struct writer out;
    bool done = make_text(job, binary, &text) &&
                (!text.len || embedded_map_store(job->program, buf_span(&text)));
    if (done && job->output && (done = writer_open(&out, job->output))) {
        writer_pass(&out, buf_span(&text));
        writer_close(&out);
    }
    buf_free(&text);
    return done;
}

static bool copy(const struct map_job *job, struct binary *binary)
{
    struct buf text = {0};
    bool done = make_text(job, binary, &text);
    if (!done || !text.len) {
        buf_free(&text);
        return done;
    }
    struct copy_request request = {binary, map_parse_and_list(job->program, text),

                                   job->request.dump || job->request.assembly};
    if (!request.map)
        return false;
    done = (!job->copy || named_copy_write(&request, job->copy)) &&
           (!job->fills_cache || named_copy_cache(&request));
    map_free(request.map);
    return done;
}

int main(int argc, char **argv)
{
    diag_set_program(command.name);
    struct map_job job = parse_options(argc, argv);
    heap_use_huge_pages();
    struct binary binary;
    bool done = binary_open(&binary, job.program);
    binary.debug_dir = job.debug_dir;
    if (done && binary.is_object)
        done = job.request.only_ml ||
               diag_fail(job.program, 0, "an object file; give the program that it is linked into");
    else if (done)
        done = (job.copy || job.fills_cache ? copy : job.embeds ? embed : print)(&job, &binary);
    binary_close(&binary);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
