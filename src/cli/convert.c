#include "cli/convert.h"

#include "base/diag.h"
#include "filter/filter.h"
#include "merge/export.h"
#include "merge/stats.h"
#include "read/text_input.h"

struct converter {
    const struct conversion *conversion;
    struct report report;
    struct functions functions;
    struct name_cache *names;
    struct writer *out;
};

static void warn_of_thresholds(const struct report *report)
{
    ARRAY_EACH (tally, report->tallies)
        tally_warn_of_threshold(tally, report->name);
}

static bool convert_to_stacks(struct converter *converter)
{
    struct report *report = &converter->report;
    struct profile *profile = &report->samples;
    uint32_t event;
    if (!report_count_tables(report))
        return report_complain(report);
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
    warn_of_thresholds(report);
    profile_name(profile, &converter->functions);
    write_folded(profile, event, &converter->names->spelling, converter->out);
    return true;
}

static bool convert_tables(struct converter *converter)
{
    struct report *report = &converter->report;
    enum format format = converter->conversion->format;
    ARRAY_EACH (tally, report->tallies) {
        if (converter->functions.grouping != BY_SYMBOL && !tally_check(tally, report->name))
            return false;
        tally_observe(tally, &converter->functions);
    }
    if (converter->functions.grouping != BY_SYMBOL)
        warn_of_thresholds(report);
    if (format == FORMAT_TEXT) {
        ARRAY_EACH (tally, report->tallies) {
            filter_text(converter->names, buf_span(&tally->text_before), converter->out);
            tally_write(tally, &converter->functions, converter->names, converter->out);
        }
        filter_text(converter->names, buf_span(&report->text), converter->out);
    } else {
        write_table_rows(report->tallies.items, report->tallies.count, &converter->functions,
                         format == FORMAT_JSON, converter->out);
    }
    if (converter->conversion->stats) {
        report_count_tables(report);
        profile_name(&report->samples, &converter->functions);
    }
    return true;
}

static bool convert_report(struct converter *converter)
{
    struct report *report = &converter->report;
    enum format format = converter->conversion->format;
    if (format == FORMAT_FOLDED || (format == FORMAT_TEXT && report->stacks.folded.saw_stack))
        return convert_to_stacks(converter);
    if (report->tallies.count)
        return convert_tables(converter);
    profile_name(&report->samples, &converter->functions);
    if (format == FORMAT_TEXT)
        write_summary(&report->samples, &converter->names->spelling, converter->out);
    else
        write_summary_rows(&report->samples, format == FORMAT_JSON, converter->out);
    return true;
}

bool convert(const struct conversion *conversion, struct name_cache *names, struct reader *input,
             struct writer *out)
{
    struct converter converter = {conversion, .names = names, .out = out};
    struct report *report = &converter.report;
    bool as_rows = conversion->format == FORMAT_JSON || conversion->format == FORMAT_CSV;
    report_init(report, input->name, &names->resolver);
    report->keep_text = report->stacks.folded.keeps_callers = conversion->format == FORMAT_TEXT;
    report->keep_rows_apart = as_rows && conversion->grouping == BY_SYMBOL;
    report->samples.detail = conversion->format == FORMAT_FOLDED ? KEEP_CALLERS : 0;
    if (!report->keep_rows_apart)
        report->samples.detail |= KEEP_SPLITS;
    bool done =
        functions_init(&converter.functions, &names->resolver, conversion->grouping, as_rows) &&
        report_read(report, input) && convert_report(&converter);
    if (done && conversion->stats)
        stats_write(&report->samples);
    report_free(report);
    functions_free(&converter.functions);
    return done;
}
