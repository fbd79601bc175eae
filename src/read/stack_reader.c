#include "read/stack_reader.h"

#include "base/limits.h"
#include "builds/image_name.h"
#include "formats/folded.h"
#include "formats/line.h"
#include "formats/number.h"
#include "read/strays.h"

/* The kernel keeps no more of a thread's name.  */
enum { LONGEST_COMMAND = 15 };

static const char too_large[] = "the counts add up to more than 2^63";

void stack_reader_init(struct stack_reader *reader, struct profile *profile,
                       struct resolver *resolver)
{
    *reader = (struct stack_reader){
        .profile = profile,
        .builder = {.profile = profile, .resolver = resolver, .batch.profile = profile}};
}

/* The earliest line is the one to name.  LINE may be 0, for no fault.  */
static void fail_at(struct stack_reader *reader, size_t line, const char *fault)
{
    if (line && (!reader->fault || line < reader->fault_line)) {
        reader->fault = fault;
        reader->fault_line = line;
    }
}

static inline void note_field(struct script_field *field, bool is_there, size_t line)
{
    if (is_there)
        field->is_seen = true;
    else if (!field->first_line_without)
        field->first_line_without = line;
}

static size_t line_that_lacks(struct script_field field)
{
    return field.is_seen ? field.first_line_without : 0;
}

static void close_sample(struct stack_reader *reader)
{
    if (!reader->is_open)
        return;
    struct stack_builder *builder = &reader->builder;
    /* A deferred call chain may come before any header.  */
    ARRAY_REACH(reader->event_fields, reader->sample.event);
    struct event_fields *fields = &reader->event_fields.items[reader->sample.event];
    if (!builder_is_empty(builder) || reader->counts_without_frames) {
        fields->has_flat_samples |= reader->is_flat;
        builder_end(builder, &(struct timed_sample){reader->sample, reader->time_of_sample,
                                                    reader->has_time});
        if (builder->overflowed)
            fail_at(reader, reader->line, too_large);
    } else {
        reader->frameless++;
        /* A blank line is an empty call chain, if the event has chains.  */
        note_field(reader->blank_line == reader->header_line + 1 ? &fields->chain : &fields->frame,
                   false, reader->header_line);
    }
    reader->is_open = false;
}

static void open_sample(struct stack_reader *reader, uint64_t period)
{
    reader->sample.amount = (struct amount){1, period, 0};
    reader->header_line = reader->line;
    reader->is_open = true;
    reader->is_flat = false;
}

/* perf does not say when the run began and ended, so its first and last samples stand for that.  */
static void note_time(struct stack_reader *reader, struct span numbers)
{
    struct profile *profile = reader->profile;
    reader->has_time = numbers.len && (profile->detail & KEEP_LINES);
    if (!reader->has_time)
        return;
    uint64_t time = script_time(numbers);
    if (!reader->has_first_time)
        reader->first_time = time;
    reader->has_first_time = true;
    reader->time_of_sample = time = time > reader->first_time ? time - reader->first_time : 0;
    if (time > profile->run.elapsed)
        profile->run.elapsed = time;
    if (!reader->sample.thread)
        return;
    struct run_thread *thread = profile_thread(profile, reader->sample.thread);
    if (!thread->end || time < thread->start)
        thread->start = time;
    if (time >= thread->end)
        thread->end = time + 1;
}

/* A thread may have a name of its own.  Its program's is that of the process's first thread.  */
static void note_thread(struct stack_reader *reader, const struct script_header *header)
{
    struct profile *profile = reader->profile;
    struct sample *sample = &reader->sample;
    if (!span_equal(header->command, sample->command))
        sample->command = profile_text(profile, header->command);
    if (!(profile->detail & KEEP_LINES) || !span_to_u32(header->thread, &sample->thread))
        sample->thread = 0;
    if (!sample->thread)
        return;
    struct run_thread *thread = profile_thread(profile, sample->thread);
    thread->name = sample->command;
    span_to_u32(header->process, &thread->process);
    const struct run_thread *first = profile_find_thread(profile, thread->process);
    if (first)
        sample->command = first->name;
}

static bool open_like_last(struct stack_reader *reader, struct span text)
{
    uint64_t period = 1;
    if (!script_header_repeats(text, buf_span(&reader->header), reader->header_numbers, &period))
        return false;
    close_sample(reader);
    open_sample(reader, period);
    note_time(reader, span_from(text, (size_t)(reader->header_numbers.ptr - reader->header.ptr)));
    return true;
}

static bool has_second_header(const struct script_header *header)
{
    struct script_header second;
    if (script_read_timed_header(header->rest, &second) && (second.event.len || !header->event.len))
        return true;
    for (struct span rest = header->rest, word; (word = span_take_word(&rest)).len;)
        if (span_drop(&word, ":") && word.len && span_equal(word, header->event))
            return true;
    return false;
}

static void check_header(struct stack_reader *reader, const struct script_header *header)
{
    note_field(&reader->time, header->numbers.len, reader->line);
    note_field(&reader->event, header->event.len, reader->line);
    note_field(&reader->event_fields.items[reader->sample.event].period, header->has_period,
               reader->line);
    if ((header->command.len > LONGEST_COMMAND && span_find(header->command, ' ')) ||
        has_second_header(header))
        fail_at(reader, reader->line, "this sample has other text before it; " LIKELY_DAMAGE);
}

static void open_with_header(struct stack_reader *reader, struct span text,
                             const struct script_header *header)
{
    struct profile *profile = reader->profile;
    struct sample *sample = &reader->sample;
    close_sample(reader);
    if (reader->saw_folded) {
        profile_free(profile);
        if (reader->keep_folded_whole)
            profile->detail = 0;
    }
    if (!reader->saw_script || !span_equal(header->event, reader->event_name)) {
        sample->event = profile_event(profile, header->event, "samples");
        profile->events.items[sample->event].has_periods |= header->has_period;
        ARRAY_REACH(reader->event_fields, sample->event);
        reader->event_name =
            header->event.len ? profile->events.items[sample->event].name : NO_TEXT;
    }
    note_thread(reader, header);
    note_time(reader, header->numbers);
    check_header(reader, header);
    open_sample(reader, header->period);
    reader->header_numbers = NO_TEXT;
    if (header->numbers.len && !span_trim(header->rest).len) {
        buf_set(&reader->header, text);
        reader->header_numbers = (struct span){
            reader->header.ptr + (header->numbers.ptr - text.ptr), header->numbers.len};
    }
    reader->saw_script = true;
    reader->saw_folded = reader->saw_semicolon = false;
}

static inline void note_frame_line(struct stack_reader *reader)
{
    if (reader->line - reader->header_line > LIMIT_CHAIN)
        fail_at(reader, reader->header_line + LIMIT_CHAIN + 1,
                "this call chain is longer than the chain limit");
    reader->frame_line = reader->line;
}

static inline void add_frame(struct stack_reader *reader, const struct script_frame *frame,
                             bool in_chain)
{
    if (!frame->inlined)
        note_field(&reader->image, frame->image.len, reader->line);
    builder_add_frame(&reader->builder, frame, in_chain);
    note_frame_line(reader);
}

static inline void open_before_frame(struct stack_reader *reader, struct span text)
{
    if (!open_like_last(reader, text)) {
        struct script_header header = script_known_header(text);
        open_with_header(reader, text, &header);
        if (span_find(span_trim(text), '\t') && !header.numbers.len)
            fail_at(reader, reader->line, "this frame has other text before it; " LIKELY_DAMAGE);
    }
    reader->has_header = false;
}

/* The line before this one, if it was left for a frame to make a header of.  */
static struct span take_unclear_header(struct stack_reader *reader, bool is_indented_by_tab)
{
    struct span text = buf_span(&reader->unclear_header);
    struct script_header header;
    if (reader->unclear_line + 1 != reader->line ||
        !(is_indented_by_tab || script_read_untimed_header(text, &header)))
        return NO_TEXT;
    if (reader->broken_sample_line == reader->unclear_line && !span_search(text, "+0x"))
        reader->broken_sample_line = 0;
    return text;
}

static void take_frame(struct stack_reader *reader, const struct script_frame *frame)
{
    struct span before = frame->before;
    span_drop_while(&before, is_blank);
    if (before.len) {
        open_before_frame(reader, before);
        add_frame(reader, frame, false);
        reader->is_flat = true;
        /* -F +addr prints one that looks like a frame, but has one blank less before it.  */
        reader->may_be_data_address =
            span_end(frame->address) - span_end(before) <= SCRIPT_ADDRESS_WIDTH + 1;
        return;
    }
    bool has_tab = span_starts(frame->before, "\t");
    struct span header = take_unclear_header(reader, has_tab);
    bool in_chain = has_tab || reader->has_header || header.len;
    if (reader->is_open && reader->is_flat && reader->may_be_data_address && has_tab &&
        reader->frame_line + 1 == reader->line) {
        builder_drop(&reader->builder);
    } else if (header.len || !in_chain || !reader->is_open || reader->is_flat) {
        open_before_frame(reader, header);
        reader->has_header = header.len && !has_tab;
    }
    add_frame(reader, frame, in_chain);
    reader->is_flat = !in_chain;
    reader->may_be_data_address = false;
}

static bool take_source_line(struct stack_reader *reader, struct span text)
{
    struct span place;
    bool inlined;
    if (reader->frame_line + 1 != reader->line || !reader->is_open ||
        !script_read_source_line(text, &place, &inlined) || script_resembles(place))
        return false;
    if (inlined && reader->image.first_line_without == reader->frame_line)
        reader->image.first_line_without = 0;
    builder_add_source_line(&reader->builder, place, inlined);
    return true;
}

static bool take_header(struct stack_reader *reader, struct span text)
{
    struct script_header header;
    uint64_t cookie;
    if (open_like_last(reader, text)) {
        reader->counts_without_frames = true;
    } else if (script_read_deferred(text, &cookie)) {
        close_sample(reader);
        open_sample(reader, 0);
        builder_begin_user_half(&reader->builder, cookie);
        reader->counts_without_frames = true;
    } else if ((script_read_header(text, &header) ||
                /* It has lost its last blank.  */
                (reader->event_name.len && span_ends(text, ":") &&
                 script_read_untimed_header(text, &header) &&
                 span_equal(header.event, reader->event_name))) &&
               !span_search(text, "PERF_RECORD_") &&
               (header.event.len || !span_trim(header.rest).len)) {
        open_with_header(reader, text, &header);
        reader->counts_without_frames = !span_trim(header.rest).len;
    } else {
        return false;
    }
    return reader->has_header = true;
}

bool stack_reader_script(struct stack_reader *reader, struct span text)
{
    struct script_frame frame;
    if (text.len && script_read_frame(text, &frame)) {
        take_frame(reader, &frame);
    } else if (!span_trim(text).len) {
        if (reader->blank_line <= reader->header_line)
            reader->blank_line = reader->line;
        if (!reader->has_header || !builder_is_empty(&reader->builder))
            close_sample(reader);
        return reader->saw_script;
    } else if (!take_header(reader, text) && !take_source_line(reader, text)) {
        /* With few fields, only the frames that follow show a line to be a header.  */
        if (!span_starts(text, "#") && (!reader->is_open || span_ends(span_trim(text), ":"))) {
            buf_set(&reader->unclear_header, text);
            reader->unclear_line = reader->line;
        }
        return false;
    }
    return true;
}

static void take_known_callers(struct stack_reader *reader, struct span *lines)
{
    struct span rest = *lines, value;
    size_t count = 0;
    for (; frame_memo_take(&reader->callers, reader->builder.resolver, &rest, &value); count++) {
        uint32_t id;
        memcpy(&id, value.ptr, sizeof id);
        builder_add_location(&reader->builder, id);
    }
    *lines = rest;
    reader->line += count;
    if (count)
        note_frame_line(reader);
}

static void remember_caller(struct stack_reader *reader, struct span raw,
                            const struct script_frame *frame)
{
    struct resolver *resolver = reader->builder.resolver;
    if (!builder_is_plain(&reader->builder) || is_kernel_frame(frame) ||
        !frame_memo_wants(&reader->callers, resolver, raw, frame))
        return;
    uint32_t id = batch_last_location(&reader->builder.batch);
    memcpy(frame_memo_put(&reader->callers, resolver, raw, sizeof id), &id, sizeof id);
}

static void take_callers(struct stack_reader *reader, struct span *lines)
{
    struct stack_builder *builder = &reader->builder;
    for (;;) {
        bool was_plain = builder_is_plain(builder);
        if (was_plain)
            take_known_callers(reader, lines);
        if (!span_starts(*lines, "\t"))
            return;
        struct span rest = *lines, raw = span_take_line(&rest);
        struct script_frame frame;
        if (!script_read_frame(span_without_newline(raw), &frame) || frame.before.len != 1 ||
            !frame.image.len)
            return;
        *lines = rest;
        reader->line++;
        size_t pushed = builder->pushed;
        add_frame(reader, &frame, true);
        /* The frame itself may have brought a map that splits blocks.  */
        if (was_plain && builder->pushed > pushed && (pushed || builder_top_is_plain(builder)))
            remember_caller(reader, raw, &frame);
    }
}

static void skip_callers(struct stack_reader *reader, struct span *lines)
{
    for (struct span rest = *lines;
         span_starts(rest, "\t") && span_ends(span_without_newline(span_take_line(&rest)), ")");
         *lines = rest)
        reader->line++;
}

void stack_reader_callers(struct stack_reader *reader, struct span *lines)
{
    if (!reader->is_open || reader->is_flat || reader->unclear_line == reader->line)
        return;
    if (reader->profile->detail & KEEP_CALLERS)
        take_callers(reader, lines);
    else if (builder_has_top(&reader->builder))
        skip_callers(reader, lines);
}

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

static void count_folded(struct stack_reader *reader, struct folded_line line, uint64_t count)
{
    struct profile *profile = reader->profile;
    struct sample sample = {.amount = {count, count, 0}};
    reader->folded_stack.count = 0;
    for (struct folded_frame frame; folded_take_frame(&line, &frame);) {
        if (!frame.symbol.text.len)
            frame.symbol.text = SPAN(UNKNOWN_FRAME);
        if (!frame.mark && frame.symbol.image.len)
            frame.mark = '`';
        if (frame.mark == 'k')
            frame.symbol.image = KERNEL_IMAGE;
        *ARRAY_PUSH(reader->folded_stack) =
            profile_location(profile, &frame.symbol, &(struct spot){.mark = frame.mark});
    }
    stack_reverse(reader->folded_stack.items, reader->folded_stack.count);
    sample.depth = profile->detail & KEEP_CALLERS ? (uint32_t)reader->folded_stack.count : 1;
    if (!profile_add_sample(profile, &sample, reader->folded_stack.items))
        fail_at(reader, reader->line, too_large);
}

bool stack_reader_folded(struct stack_reader *reader, struct span text)
{
    struct folded_line line;
    if (reader->saw_script || !folded_read(text, &line) || span_starts(line.frames, "#") ||
        (span_find(line.frames, '$') && span_search(line.frames, "$ ")))
        return false;
    bool has_semicolon = span_find(line.frames, ';') != NULL;
    if (!has_semicolon && !reader->saw_semicolon &&
        (line.differential || span_find(line.frames, ' ')))
        return false;

    uint64_t count = 0;
    if (line.differential)
        fail_at(reader, reader->line,
                "this stack has two counts, or its last frame ends in a blank and a number; merge "
                "each profile before comparing them");
    else if (folded_has_two_stacks(line.frames, buf_span(&reader->last_root)))
        fail_at(reader, reader->line, "two stacks have run together here; " LIKELY_DAMAGE);
    else if (!read_count(reader->profile, line.count, &count))
        fail_at(reader, reader->line,
                "a stack's count must be a number below 2^63, without its point");
    if (reader->keep_folded_whole)
        reader->profile->detail = KEEP_CALLERS;
    buf_set(&reader->last_root, folded_root(line.frames));
    reader->saw_folded = true;
    reader->saw_semicolon |= has_semicolon;
    if (!reader->fault)
        count_folded(reader, line, count);
    return true;
}

static void note_asked_event(struct stack_reader *reader, struct span comment)
{
    struct buf scratch = {0};
    struct span text = line_view(comment, 0, &scratch).text;
    const char *end = span_take(&text, SCRIPT_EVENT_LINE) ? span_search(text, ", ") : NULL;
    if (end && intern_count(&reader->asked_events) < LIMIT_EVENTS)
        intern_add(&reader->asked_events, 0, span_between(text.ptr, end));
    buf_free(&scratch);
}

void stack_reader_stray(struct stack_reader *reader, struct span text)
{
    if (span_starts(text, "#"))
        note_asked_event(reader, text);
    /* A frame that ends in its symbol shows no sign of having been wrapped.  */
    bool may_be_rest_of_frame =
        reader->frame_line + 1 == reader->line && reader->saw_script && !reader->image.is_seen;
    if (!reader->broken_sample_line &&
        (script_resembles(text) || (may_be_rest_of_frame && could_end_symbol(text))))
        reader->broken_sample_line = reader->line;
    text = span_trim(text);
    if (!reader->broken_stack_line && !span_starts(text, "#") && !span_search(text, "$ ") &&
        (folded_has_several(text) ||
         (reader->saw_semicolon && (span_find(text, ';') || span_all(text, is_digit)))))
        reader->broken_stack_line = reader->line;
}

static void check_fields(struct stack_reader *reader)
{
    static const char lacks_header[] =
        "this sample's header lacks fields that the others have; " LIKELY_DAMAGE;
    static const char lacks_frame[] =
        "this sample lacks the frame that the others have; " LIKELY_DAMAGE;
    fail_at(reader, line_that_lacks(reader->time), lacks_header);
    fail_at(reader, line_that_lacks(reader->event), lacks_header);
    fail_at(reader, line_that_lacks(reader->image),
            "this frame lacks the image that the others have; " LIKELY_DAMAGE);
    for (size_t i = 0; i < reader->event_fields.count; i++) {
        struct event_fields *fields = &reader->event_fields.items[i];
        fields->frame.is_seen = reader->profile->events.items[i].total.count > 0;
        fail_at(reader, line_that_lacks(fields->period), lacks_header);
        fail_at(reader, line_that_lacks(fields->frame), lacks_frame);
        fail_at(reader, fields->has_flat_samples ? fields->chain.first_line_without : 0,
                lacks_frame);
    }
    fail_at(reader, reader->broken_sample_line,
            "this looks like part of a sample, but is no header or frame; " LIKELY_DAMAGE);
}

/* The first event is the main one, whichever had the first sample.  */
static void order_events(struct stack_reader *reader)
{
    struct profile *profile = reader->profile;
    ARRAY_EACH (event, profile->events)
        intern_add(&reader->asked_events, 0, event->name);
    ARRAY(struct event_choice) order = {0};
    bool differs = false;
    for (uint32_t i = 0; i < intern_count(&reader->asked_events); i++) {
        struct span name = intern_text(&reader->asked_events, i);
        uint32_t id = profile_find_event(profile, name);
        differs |= id != NO_ID && id != order.count;
        if (id != NO_ID)
            *ARRAY_PUSH(order) = (struct event_choice){id, name};
    }
    if (differs)
        profile_set_events(profile, order.items, order.count);
    ARRAY_FREE(order);
}

void stack_reader_finish(struct stack_reader *reader)
{
    close_sample(reader);
    builder_finish(&reader->builder);
    if (reader->builder.overflowed)
        fail_at(reader, reader->line, too_large);
    if (reader->saw_script)
        check_fields(reader);
    else if (reader->saw_semicolon)
        fail_at(reader, reader->broken_stack_line,
                "this stack has no count at its end; " LIKELY_DAMAGE);
    order_events(reader);
    intern_free(&reader->asked_events);
    ARRAY_FREE(reader->event_fields);
    ARRAY_FREE(reader->folded_stack);
    frame_memo_free(&reader->callers);
    buf_free(&reader->header);
    buf_free(&reader->last_root);
    buf_free(&reader->unclear_header);
}
