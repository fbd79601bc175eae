/* A profiler's text, through the filter, or one kind of merging or conversion, or one view of its
   profile.  Its length chooses which.  */
#include "base/hash.h"
#include "cli/convert.h"
#include "filter/filter.h"
#include "profile/transform.h"
#include "read/text_input.h"
#include "support.h"

#include <assert.h>
#include <libiberty.h>

static const char labels[] = "#!image prog\n"
                             "#!code 1000 0 1000\n"
                             "#!caller 1\tmain\tprog.sml:1\n"
                             "L_1\tTree.insert\tprog.sml:4\tin=1\tat=1000\n"
                             "L_2\tTree.insert\tprog.sml:5\tdefined=4\tat=1010\tsize=8\n"
                             "L_11\t\u00e9t\u00e9; 2\n";

/* All runs share the map, which none changes.  */
static void start_names(struct name_cache *names)
{
    static struct map *map;
    if (!map) {
        struct buf text = {0};
        buf_add_string(&text, labels);
        map = map_parse("labels", text);
    }
    *names = (struct name_cache){.resolver.maps.no_auto_map = true};
    ARRAY_PUSH(names->resolver.maps.maps)->map = map;
}

static void end_names(struct name_cache *names)
{
    names->resolver.maps.maps.items->map = xcalloc(1, sizeof(struct map));
    name_cache_free(names);
}

static void run_filter(struct span text, bool line_by_line, struct buf *result)
{
    /* To gather the cues takes longer than most inputs.  */
    static struct filter fresh;
    static struct name_cache names;
    static struct writer out = {.fd = WRITER_HOLDS_ALL};
    if (!fresh.out)
        filter_init(&fresh, &names, &out);
    struct filter filter = fresh;
    start_names(&names);
    for (size_t length; text.len; text = span_from(text, length)) {
        struct span rest = text;
        length = line_by_line ? span_take_line(&rest).len : text.len;
        filter_lines(&filter, span_head(text, length));
    }
    filter_finish(&filter);
    end_names(&names);
    buf_add(result, buf_span(&out.buf));
    buf_free(&out.buf);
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

static struct reader reader_of(struct span text)
{
    struct reader input = {.fd = -1, .name = "input", .ended = true};
    buf_add(&input.buf, text);
    return input;
}

static void run_conversion(struct span text, size_t choice)
{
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
    struct name_cache names;
    struct reader input = reader_of(text);
    struct writer out = null_writer();
    start_names(&names);
    convert(&conversions[choice % COUNT_OF(conversions)], &names, &input, &out);
    buf_free(&out.buf);
    reader_close(&input);
    end_names(&names);
}

static void show_profile(struct span text)
{
    struct name_cache names;
    struct functions functions;
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    struct reader input = reader_of(text);
    start_names(&names);
    functions_init(&functions, &names.resolver, BY_FUNCTION, true);
    if (read_text_profile(&input, &names.resolver, &profile)) {
        profile_join_twins(&profile, NULL);
        profile_name(&profile, &functions);
        profile_expand(&profile);
        write_some_view(&profile, 0, hash_text(0, text));
    }
    profile_free(&profile);
    functions_free(&functions);
    reader_close(&input);
    end_names(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    if (size % 3 == 0)
        check_filter(text);
    else if (size % 3 == 1)
        run_conversion(text, size / 3);
    else
        show_profile(text);
    return 0;
}
