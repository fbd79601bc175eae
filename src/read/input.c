#include "read/input.h"

#include "base/inputs.h"
#include "base/limits.h"
#include "builds/perf_tool.h"
#include "builds/stale_maps.h"
#include "formats/perf_script.h"
#include "read/perf_data.h"

#include <libiberty.h>

/* perf script --header prints a long heading on a large machine.  */
enum { MOST_BEFORE_SAMPLES = MIB };

/* One symbol seldom shows that a map is stale, so the filter hears of those ahead of it.  */
static void check_frames(struct map_set *maps, struct span lines)
{
    struct script_frame frame;
    while (lines.len)
        if (script_read_frame(span_without_newline(span_take_line(&lines)), &frame) &&
            frame.image.len)
            stale_maps_check(maps, map_set_discover(maps, frame.image), frame.symbol, frame.address,
                             frame.offset);
}

static void look_ahead(void *context, struct span *lines)
{
    struct input *input = context;
    struct origin *origin = &input->resolver->maps.origin;
    origin->first_time = perf_first_time(*lines);
    input->searched += lines->len;
    if (origin->first_time)
        check_frames(&input->resolver->maps, *lines);
    if (origin->first_time || input->searched > MOST_BEFORE_SAMPLES)
        input->reader.edit = NULL;
}

static int64_t time_of_saving(int fd)
{
    char *path = format_text("/proc/self/fd/%d", fd);
    int64_t time = file_id_of_fd(fd).inode ? modified_at(path) : 0;
    free(path);
    return time;
}

static void prepare_text(struct input *input)
{
    struct origin *origin = &input->resolver->maps.origin;
    origin->is_text = true;
    origin->saved_at = input->saved_at;
    input->reader.edit = look_ahead;
    input->reader.context = input;
}

static bool open_input(struct input *input, const char *path, struct resolver *resolver,
                       bool is_for_filter)
{
    *input = (struct input){.resolver = resolver};
    if (!reader_open(&input->reader, path))
        return false;
    input->saved_at = time_of_saving(input->reader.fd);
    bool is_file = path && strcmp(path, "-") != 0 && perf_data_at(path);
    if (is_file || reader_peek(&input->reader, INPUT_START)) {
        if (!is_file && !perf_data_starts(input_start(input))) {
            prepare_text(input);
            return true;
        }
        input->recording =
            recording_open(&input->reader, is_file ? path : NULL, &resolver->maps, is_for_filter);
    }
    if (!input->recording)
        reader_close(&input->reader);
    return input->recording != NULL;
}

bool input_open(struct input *input, const char *path, struct resolver *resolver)
{
    return open_input(input, path, resolver, false);
}

bool input_open_for_filter(struct input *input, const char *path, struct resolver *resolver)
{
    return open_input(input, path, resolver, true);
}

struct span input_start(const struct input *input)
{
    return span_from(buf_span(&input->reader.buf), input->reader.start);
}

bool input_check_maps(struct input *input)
{
    return input->recording || map_set_check_given(&input->resolver->maps);
}

bool input_close(struct input *input)
{
    bool whole = !input->recording || recording_close(input->recording, &input->reader);
    reader_close(&input->reader);
    return whole;
}
