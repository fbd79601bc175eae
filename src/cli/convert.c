#include "cli/convert.h"

#include "base/diag.h"
#include "filter/filter.h"
#include "merge/export.h"
#include "merge/stats.h"
#include "read/text_input.h"

struct converter {
    const struct conversion *conversion;
    struct text_input input;
    struct functions functions;
    struct name_cache *names;
    struct writer *out;
};

static void warn_of_thresholds(const struct text_input *input)
{
    ARRAY_EACH (tally, input->tallies)
        tally_warn_of_threshold(tally, input->name);
}

static bool convert_to_stacks(struct converter *converter)
{
    struct text_input *input = &converter->input;
    struct profile *profile = &input->samples;
    uint32_t event;
    if (!text_input_count_tables(input))
        return text_input_complain(input);
    const char *wanted = converter->conversion->event;
    if (profile_join_twins(profile, wanted))
        diag_note("the event is that of every kind of core; choose one with --event");
    if (!profile_choose_event(profile, wanted, &event))
        return false;
    if (!wanted && profile->events.count > 1) {
        struct buf names = {0};
        profile_list_events(profile, &names);
        diag_note("stacks are of one event, here the first of %s; choose with --event",
                  buf_string(&names));
        buf_free(&names);
    }
    if (strcmp(profile->events.items[event].unit, "basis points") == 0)
        diag_note("the report has percentages only, so a count of 100 stands for 1%%; "
                  "perf report -n gives samples");
    warn_of_thresholds(input);
    profile_name(profile, &converter->functions);
    write_folded(profile, event, &converter->names->spelling, converter->out);
    return true;
}

static bool convert_tables(struct converter *converter)
{
    struct text_input *input = &converter->input;
    enum format format = converter->conversion->format;
    ARRAY_EACH (tally, input->tallies) {
        if (converter->functions.grouping != BY_SYMBOL && !tally_check(tally, input->name))
            return false;
        tally_observe(tally, &converter->functions);
    }
    if (converter->functions.grouping != BY_SYMBOL)
        warn_of_thresholds(input);
    if (format == FORMAT_TEXT) {
        ARRAY_EACH (tally, input->tallies) {
            filter_text(converter->names, buf_span(&tally->text_before), converter->out);
            tally_write(tally, &converter->functions, converter->names, converter->out);
        }
        filter_text(converter->names, buf_span(&input->text), converter->out);
    } else {
        write_table_rows(input->tallies.items, input->tallies.count, &converter->functions,
                         format == FORMAT_JSON, converter->out);
    }
    if (converter->conversion->stats) {
        text_input_count_tables(input);
        profile_name(&input->samples, &converter->functions);
    }
    return true;
}

static bool convert_input(struct converter *converter)
{
    struct text_input *input = &converter->input;
    enum format format = converter->conversion->format;
    if (format == FORMAT_FOLDED || (format == FORMAT_TEXT && input->stacks.folded.saw_stack))
        return convert_to_stacks(converter);
    if (input->tallies.count)
        return convert_tables(converter);
    profile_name(&input->samples, &converter->functions);
    if (format == FORMAT_TEXT)
        write_summary(&input->samples, &converter->names->spelling, converter->out);
    else
        write_summary_rows(&input->samples, format == FORMAT_JSON, converter->out);
    return true;
}

bool convert(const struct conversion *conversion, struct name_cache *names, struct reader *reader,
             struct writer *out)
{
    struct converter converter = {conversion, .names = names, .out = out};
    struct text_input *input = &converter.input;
    bool as_rows = conversion->format == FORMAT_JSON || conversion->format == FORMAT_CSV;
    text_input_init(input, reader->name, &names->resolver);
    input->keep_text = input->stacks.folded.keeps_callers = conversion->format == FORMAT_TEXT;
    input->keep_rows_apart = as_rows && conversion->grouping == BY_SYMBOL;
    input->samples.detail = conversion->format == FORMAT_FOLDED ? KEEP_CALLERS : 0;
    if (!input->keep_rows_apart)
        input->samples.detail |= KEEP_SPLITS;
    bool done =
        functions_init(&converter.functions, &names->resolver, conversion->grouping, as_rows) &&
        text_input_read(input, reader) && convert_input(&converter);
    if (done && conversion->stats)
        stats_write(&input->samples);
    text_input_free(input);
    functions_free(&converter.functions);
    return done;
}
