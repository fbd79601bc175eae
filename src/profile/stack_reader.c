#include "profile/stack_reader.h"

#include "formats/folded.h"
#include "formats/perf_script.h"
#include "names/image_name.h"

static void push_frame(struct stack_reader *reader, const struct symbol *symbol,
                       const struct spot *spot)
{
    if (reader->depth++ == 0)
        profile_begin_stack(reader->profile);
    profile_add_frame(reader->profile, symbol, spot);
}

static bool keeps_callers(const struct stack_reader *reader)
{
    return reader->profile->detail & KEEP_CALLERS;
}

/* ADDRESS is that of the next frame: the function that holds an address follows those inlined
   there.  Gives the place that the held frame hands on to it.  */
static struct span release_frame(struct stack_reader *reader, struct span address)
{
    struct held_frame *held = &reader->held;
    if (!held->is_set)
        return NO_TEXT;
    held->is_set = false;
    held->spot.is_inlined =
        held->is_inlined && span_equal(span_trim(address), buf_span(&held->address));
    reader->past_top |= !held->spot.is_inlined;
    if (!held->spot.is_inlined || keeps_callers(reader))
        push_frame(reader, &held->symbol, &held->spot);
    return held->spot.is_inlined ? held->spot.place : NO_TEXT;
}

static void close_sample(struct stack_reader *reader)
{
    if (!reader->is_open)
        return;
    release_frame(reader, NO_TEXT);
    if (!reader->depth && reader->counts_without_frames)
        push_frame(reader, &(struct symbol){SPAN("[unknown]"), NO_TEXT, FORM_PERF}, NULL);
    if (!reader->depth)
        reader->frameless++;
    else if (!profile_add(reader->profile, &reader->sample,
                          reader->saw_folded ? OUTERMOST_FIRST : INNERMOST_FIRST))
        reader->fault = "the counts add up to more than 2^63";
    reader->is_open = reader->past_top = false;
    reader->depth = 0;
}

static void open_sample(struct stack_reader *reader, uint64_t period)
{
    reader->sample.amount = (struct amount){1, period, 0};
    reader->is_open = true;
    reader->is_flat = false;
}

static bool open_like_last(struct stack_reader *reader, struct span text)
{
    uint64_t period = 1;
    if (!script_header_repeats(text, buf_span(&reader->header), reader->header_numbers, &period))
        return false;
    close_sample(reader);
    open_sample(reader, period);
    return true;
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
        reader->event_name =
            header->event.len ? profile->events.items[sample->event].name : NO_TEXT;
    }
    if (!reader->saw_script || !span_equal(header->command, sample->command))
        sample->command = intern_keep(&profile->texts, header->command);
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

static void hold_frame(struct stack_reader *reader, const struct script_frame *frame,
                       struct symbol symbol, const struct spot *spot)
{
    struct held_frame *held = &reader->held;
    uint32_t image = profile_image(reader->profile, symbol.image);
    buf_set(&held->text, symbol.text);
    held->symbol = (struct symbol){buf_span(&held->text), reader->profile->images.items[image].path,
                                   symbol.form};
    held->spot = *spot;
    held->is_set = true;
    held->is_inlined = frame->inlined;
    if (frame->inlined)
        buf_set(&held->address, span_trim(frame->address));
}

static void add_frame(struct stack_reader *reader, const struct script_frame *frame)
{
    struct spot spot = {.place = release_frame(reader, frame->address), .place_is_line = true};
    if (reader->past_top && !keeps_callers(reader))
        return;
    struct symbol symbol =
        script_frame_symbol(frame, reader->resolver, &reader->program, &spot.offset);
    bool keeps_lines = reader->profile->detail & KEEP_LINES;
    if (keeps_lines) {
        spot.has_offset =
            symbol.text.ptr != frame->symbol.ptr || span_to_number(frame->offset, 16, &spot.offset);
        /* A return address is just past its call, but the kernel returns to the very instruction.
         */
        if (reader->past_top && !reader->after_kernel && spot.offset)
            spot.offset--;
        reader->after_kernel = span_starts(frame->image, "[kernel");
    }
    if (frame->inlined || (keeps_lines && !reader->past_top)) {
        hold_frame(reader, frame, symbol, &spot);
    } else {
        push_frame(reader, &symbol, &spot);
        reader->past_top = true;
    }
}

static void take_frame(struct stack_reader *reader, const struct script_frame *frame)
{
    struct span before = frame->before;
    span_drop_while(&before, is_blank);
    bool in_chain = !before.len && (reader->has_header || span_starts(frame->before, "\t"));
    if (!in_chain || !reader->is_open || reader->is_flat) {
        struct span text = in_chain ? buf_span(&reader->unclear_header) : before;
        if (!open_like_last(reader, text)) {
            struct script_header header = script_known_header(text);
            open_with_header(reader, text, &header);
        }
        reader->unclear_header.len = 0;
        reader->has_header = false;
    }
    add_frame(reader, frame);
    reader->is_flat = !in_chain;
    reader->after_top_frame = !reader->past_top || reader->depth == 1;
}

/* -F +srcline puts "  FILE:LINE" under each frame.  */
static bool take_source_line(struct stack_reader *reader, struct span text)
{
    struct place place;
    if (!span_take(&text, "  ") || !is_not_blank(span_at(text, 0)) || !place_parse(text, &place))
        return false;
    if (place.line && !reader->past_top && !reader->held.spot.place.len)
        reader->held.spot.place = intern_keep(&reader->profile->texts, text);
    return true;
}

bool stack_reader_script(struct stack_reader *reader, struct span text)
{
    bool after_top_frame = reader->after_top_frame;
    reader->after_top_frame = false;
    struct script_frame frame;
    struct script_header header;
    if (script_read_frame(text, &frame)) {
        take_frame(reader, &frame);
    } else if (open_like_last(reader, text)) {
        reader->has_header = reader->counts_without_frames = true;
    } else if (script_read_header(text, &header) && !span_search(text, "PERF_RECORD_") &&
               (header.event.len || !span_trim(header.rest).len)) {
        open_with_header(reader, text, &header);
        reader->has_header = true;
        reader->counts_without_frames = !span_trim(header.rest).len;
    } else if (!span_trim(text).len && reader->saw_script) {
        if (!reader->has_header)
            close_sample(reader);
    } else if (!after_top_frame || !take_source_line(reader, text)) {
        /* With few fields, only the frames that follow show a line to be a header.  */
        bool may_be_header = !reader->is_open && span_ends(text, " ") && !span_starts(text, "#");
        buf_set(&reader->unclear_header, may_be_header ? text : NO_TEXT);
        return false;
    }
    return true;
}

size_t stack_reader_callers(struct stack_reader *reader, struct span *lines)
{
    bool whole_stacks = keeps_callers(reader);
    if (!reader->is_open || reader->is_flat ||
        !(reader->held.is_set ? whole_stacks || !reader->held.is_inlined : reader->depth))
        return 0;
    size_t count = 0;
    for (struct span rest = *lines; span_starts(rest, "\t"); *lines = rest, count++) {
        struct span text = span_without_newline(span_take_line(&rest));
        struct script_frame frame;
        if (!whole_stacks ? !span_ends(text, ")")
                          : !script_read_frame(text, &frame) || frame.before.len != 1)
            break;
        if (whole_stacks)
            add_frame(reader, &frame);
        reader->after_top_frame = false;
    }
    return count;
}

bool stack_reader_folded(struct stack_reader *reader, struct span text)
{
    struct folded_line line;
    if (reader->saw_script || !folded_read(text, &line) || span_starts(line.frames, "#") ||
        span_search(line.frames, "$ "))
        return false;
    bool has_semicolon = span_find(line.frames, ';') != NULL;
    if (!has_semicolon && !reader->saw_semicolon &&
        (line.differential || span_find(line.frames, ' ')))
        return false;

    uint64_t count = 0;
    if (line.differential)
        reader->fault = "this stack has two counts, or its last frame ends in a blank and a "
                        "number; merge each profile before comparing them";
    else if (!span_to_number(line.count, 10, &count))
        reader->fault = "a stack's count must be a whole number below 2^63";
    if (reader->keep_folded_whole)
        reader->profile->detail = KEEP_CALLERS;
    reader->saw_folded = reader->is_open = true;
    reader->saw_semicolon |= has_semicolon;
    reader->sample = (struct sample){.event = profile_event(reader->profile, NO_TEXT, "samples"),
                                     .amount = {count, count, 0}};
    while (line.frames.len) {
        int mark;
        struct span frame = folded_take_frame(&line.frames, &mark);
        push_frame(reader, &(struct symbol){frame, mark == 'k' ? KERNEL_IMAGE : NO_TEXT, FORM_PERF},
                   &(struct spot){.mark = (char)mark});
    }
    close_sample(reader);
    return true;
}

void stack_reader_finish(struct stack_reader *reader)
{
    close_sample(reader);
    profile_settle(reader->profile);
    buf_free(&reader->held.text);
    buf_free(&reader->held.address);
    buf_free(&reader->program);
    buf_free(&reader->header);
    buf_free(&reader->unclear_header);
}
