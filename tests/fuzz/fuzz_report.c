/* A report, through the filter and through one kind of merging or conversion.  */
#include "cli/convert.h"
#include "filter/filter.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

static const char labels[] = "#!image prog\n"
                             "#!code 1000 0 1000\n"
                             "#!caller 1\tmain\tprog.sml:1\n"
                             "L_1\tTree.insert\tprog.sml:4\tin=1\tat=1000\n"
                             "L_2\tTree.insert\tprog.sml:5\tdefined=4\tat=1010\tsize=8\n"
                             "L_11\t\u00e9t\u00e9; 2\n";

static void start_names(struct name_cache *names)
{
    struct buf text = {0};
    buf_add_string(&text, labels);
    *names = (struct name_cache){.resolver.maps.no_auto_map = true};
    ARRAY_PUSH(names->resolver.maps.maps)->map = map_parse("labels", text);
}

static struct writer memory_writer(void)
{
    return (struct writer){.fd = memfd_create("output", 0), .name = "output"};
}

static void run_filter(struct span text, bool line_by_line, struct buf *result)
{
    struct name_cache names;
    struct filter filter;
    struct writer out = memory_writer();
    start_names(&names);
    filter_init(&filter, &names, &out);
    for (size_t length; text.len; text = span_from(text, length)) {
        struct span rest = text;
        length = line_by_line ? span_take_line(&rest).len : text.len;
        filter_lines(&filter, span_head(text, length));
    }
    filter_finish(&filter);
    writer_flush(&out);
    lseek(out.fd, 0, SEEK_SET);
    read_whole(out.fd, SIZE_MAX, result);
    writer_close(&out);
    name_cache_free(&names);
}

static size_t count_bytes(struct span text, int byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == byte;
    return count;
}

static void check_filter(struct span text)
{
    struct buf whole = {0}, by_lines = {0};
    run_filter(text, false, &whole);
    run_filter(text, true, &by_lines);
    assert(span_equal(buf_span(&whole), buf_span(&by_lines)));
    assert(count_bytes(text, '\n') == count_bytes(buf_span(&whole), '\n'));
    assert(count_bytes(text, '\0') == count_bytes(buf_span(&whole), '\0'));
    buf_free(&whole);
    buf_free(&by_lines);
}

static void run_conversion(struct span text)
{
    /* Those that load the category rules are slow, so they are few.  */
    static const struct conversion conversions[] = {
        {.grouping = BY_FUNCTION},
        {.grouping = BY_FUNCTION, .stats = true},
        {.grouping = BY_FUNCTION, .format = FORMAT_FOLDED},
        {.format = FORMAT_FOLDED},
        {.grouping = BY_CATEGORY},
        {.grouping = BY_FILE, .format = FORMAT_JSON},
        {.grouping = BY_MODULE},
        {.format = FORMAT_CSV},
    };
    size_t choices = text.len % 5 ? 4 : COUNT_OF(conversions);
    struct name_cache names;
    struct reader input = {.fd = -1, .name = "input", .ended = true};
    struct writer out = memory_writer();
    start_names(&names);
    buf_add(&input.buf, text);
    convert(&conversions[text.len % choices], &names, &input, &out);
    writer_close(&out);
    reader_close(&input);
    name_cache_free(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    check_filter(text);
    run_conversion(text);
    return 0;
}
