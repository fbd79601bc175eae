#include "read/folded_stacks.h"

#include "builds/image_name.h"
#include "formats/folded.h"
#include "formats/number.h"

/* Count in units that are a thousand times finer.  False if they do not fit.  */
static bool refine_unit(struct profile *profile)
{
    struct event *event = profile->events.items;
    if (event->total.count > INT64_MAX / 1000)
        return false;
    event->unit = fraction_units[event_decimals(event) / 3 + 1];
    event->total.count = event->total.weight *= 1000;
    ARRAY_EACH (sample, profile->samples)
        sample->amount.count = sample->amount.weight *= 1000;
    return true;
}

/* Give COUNT in the profile's unit, which becomes as fine as its fraction needs.  */
static bool read_count(struct profile *profile, struct span count, uint64_t *out)
{
    profile_event(profile, NO_TEXT, fraction_units[0]);
    struct span fraction = count, whole = span_take_field(&fraction, '.');
    while (span_drop(&fraction, "0"))
        continue;
    unsigned decimals;
    while ((decimals = event_decimals(profile->events.items)) < fraction.len &&
           decimals < 3 * (FRACTION_UNITS - 1))
        if (!refine_unit(profile))
            return false;
    int64_t value = 0;
    bool is_number = number_read(fraction.len ? count : whole, decimals, &value);
    *out = (uint64_t)value + (span_at(fraction, decimals) >= '5');
    return is_number;
}

static bool count_stack(struct folded_reader *reader, struct folded_line line, uint64_t count)
{
    struct profile *profile = reader->profile;
    struct sample sample = {.amount = {count, count, 0}};
    reader->stack.count = 0;
    for (struct folded_frame frame; folded_take_frame(&line, &frame);) {
        if (!frame.symbol.text.len)
            frame.symbol.text = SPAN(UNKNOWN_FRAME);
        if (!frame.mark && frame.symbol.image.len)
            frame.mark = '`';
        if (frame.mark == 'k')
            frame.symbol.image = KERNEL_IMAGE;
        *ARRAY_PUSH(reader->stack) =
            profile_location(profile, &frame.symbol, &(struct spot){.mark = frame.mark});
    }
    stack_reverse(reader->stack.items, reader->stack.count);
    sample.depth = profile->detail & KEEP_CALLERS ? (uint32_t)reader->stack.count : 1;
    return profile_add_sample(profile, &sample, reader->stack.items);
}

bool folded_reader_take(struct folded_reader *reader, size_t number, struct span text)
{
    struct folded_line line;
    if (!folded_read(text, &line) || span_starts(line.frames, "#") ||
        (span_find(line.frames, '$') && span_search(line.frames, "$ ")))
        return false;
    bool has_semicolon = span_find(line.frames, ';') != NULL;
    if (!has_semicolon && !reader->saw_semicolon &&
        (line.differential || span_find(line.frames, ' ')))
        return false;

    uint64_t count = 0;
    if (line.differential)
        damage_note(
            reader->damage, number,
            "this stack has two counts, or its last frame ends in a blank and a number; merge "
            "each profile before comparing them");
    else if (folded_has_two_stacks(line.frames, buf_span(&reader->last_root)))
        damage_note(reader->damage, number, "two stacks have run together here; " LIKELY_DAMAGE);
    else if (!read_count(reader->profile, line.count, &count))
        damage_note(reader->damage, number,
                    "a stack's count must be a number below 2^63, without its point");
    if (reader->keeps_callers)
        reader->profile->detail = KEEP_CALLERS;
    buf_set(&reader->last_root, folded_root(line.frames));
    reader->saw_stack = true;
    reader->saw_semicolon |= has_semicolon;
    if (!reader->damage->fault && !count_stack(reader, line, count))
        damage_note(reader->damage, number, COUNTS_TOO_LARGE);
    return true;
}

void folded_reader_stray(struct folded_reader *reader, size_t line, struct span text)
{
    text = span_trim(text);
    if (!reader->broken_line && !span_starts(text, "#") && !span_search(text, "$ ") &&
        (folded_has_several(text) ||
         (reader->saw_semicolon && (span_find(text, ';') || span_all(text, is_digit)))))
        reader->broken_line = line;
}

void folded_reader_finish(struct folded_reader *reader)
{
    if (reader->saw_semicolon)
        damage_note(reader->damage, reader->broken_line,
                    "this stack has no count at its end; " LIKELY_DAMAGE);
    buf_free(&reader->last_root);
    ARRAY_FREE(reader->stack);
}
