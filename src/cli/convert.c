#include "cli/convert.h"

#include "base/diag.h"
#include "export/stats.h"
#include "export/writers.h"
#include "profile/read_profile.h"
#include "retable/groups.h"

static void note_other_events(const struct profile *profile)
{
    struct buf names = {0};
    profile_list_events(profile, &names);
    diag_note("stacks are of one event, here the first of %s; choose with --event",
              buf_string(&names));
    buf_free(&names);
}

static bool convert_to_stacks(const struct conversion *conversion, struct report *report,
                              struct labeler *labeler, struct writer *out)
{
    uint32_t event;
    if (!report_count_tables(report))
        return report_complain(report);
    if (!profile_choose_event(&report->samples, conversion->event, &event))
        return false;
    if (!conversion->event && report->samples.events.count > 1)
        note_other_events(&report->samples);
    if (strcmp(report->samples.events.items[event].unit, "basis points") == 0)
        diag_note("the report has percentages only, so a count of 100 stands for 1%%; "
                  "perf report -n gives samples");
    ARRAY_EACH (tally, report->tallies)
        warn_of_threshold(tally, report->name);
    write_folded(&report->samples, event, labeler, out);
    return true;
}

static bool convert_tables(const struct conversion *conversion, struct report *report,
                           struct labeler *labeler, struct writer *out)
{
    if (conversion->merge != MERGE_NONE) {
        ARRAY_EACH (tally, report->tallies)
            if (!groups_check(tally, report->name))
                return false;
        ARRAY_EACH (tally, report->tallies)
            warn_of_threshold(tally, report->name);
    }
    if (conversion->format == FORMAT_TEXT)
        write_merged(report, labeler, out);
    else
        (conversion->format == FORMAT_JSON ? write_json : write_csv)(report, labeler, out);
    return true;
}

static void start(struct report *report, const struct conversion *conversion, const char *name,
                  struct resolver *resolver)
{
    report_init(report, name, resolver);
    report->keep_text = conversion->format == FORMAT_TEXT;
    report->keep_rows_apart =
        conversion->merge == MERGE_NONE && conversion->format != FORMAT_FOLDED;
}

static bool convert_samples(const struct conversion *conversion, const struct report *report,
                            struct labeler *labeler, struct writer *out)
{
    struct buf text = {0};
    add_summary(&report->samples, &text);
    struct report summary;
    start(&summary, conversion, "the summary of the samples", report->resolver);
    report_add_lines(&summary, buf_span(&text));
    buf_free(&text);
    bool done = report_finish(&summary) || report_complain(&summary);
    if (done)
        report_observe(&summary, labeler);
    done = done && convert_tables(conversion, &summary, labeler, out);
    report_free(&summary);
    return done;
}

static bool convert_report(const struct conversion *conversion, struct report *report,
                           struct labeler *labeler, struct writer *out)
{
    report_observe(report, labeler);
    if (conversion->format == FORMAT_FOLDED ||
        (conversion->format == FORMAT_TEXT && report->stacks.saw_folded))
        return convert_to_stacks(conversion, report, labeler, out);
    if (!report->tallies.count)
        return convert_samples(conversion, report, labeler, out);
    bool done = convert_tables(conversion, report, labeler, out);
    if (conversion->stats)
        report_count_tables(report);
    return done;
}

bool convert(const struct conversion *conversion, struct name_cache *names, struct reader *input,
             struct writer *out)
{
    struct labeler labeler;
    struct report report;
    start(&report, conversion, input->name, &names->resolver);
    report.samples.whole_stacks = conversion->format == FORMAT_FOLDED;
    report.samples.without_spots = true;
    report.stacks.keep_folded_whole = conversion->format == FORMAT_TEXT;
    bool with_categories = conversion->format == FORMAT_JSON || conversion->format == FORMAT_CSV;
    bool done = labeler_init(&labeler, names, conversion->merge, with_categories) &&
                report_read(&report, input) && convert_report(conversion, &report, &labeler, out);
    if (done && conversion->stats)
        stats_report(&report.samples, &names->resolver);
    report_free(&report);
    labeler_free(&labeler);
    return done;
}
