#include "pprof/pprof.h"

#include "base/diag.h"
#include "base/gzip.h"
#include "base/limits.h"
#include "base/text.h"
#include "builds/image_name.h"
#include "pprof.pb-c.h"
#include "pprof/shorten.h"

/* Stacks deeper than DEEP are written out in full while they have few frames between them.  */
enum { DEEP = 8 * STEM_DEPTH, FEW_DEEP_FRAMES = 4 * MIB };
/* Past these, a reader's limits leave no room for the stems.  */
enum { MOST_FRAMES = 900 * MIB, MOST_STEMS = MIB };

enum deep_form { IN_FULL, SHORTENED_WITH_STEMS, SHORTENED_ONLY };

static const char shortened_note[] =
    "Recursion was too deep to keep whole, so its repeats are left out of the stacks; each "
    "function's figures are exact.";

struct pprof_writer {
    const struct profile *profile;
    struct intern strings, location_keys;
    struct buf text, packed;
    ARRAY(uint64_t) location_ids; /* for each of the profile's; 0 until it is written */
    ARRAY(bool) has_function;
    ARRAY(size_t) columns; /* for each event, that of its weight */
    ARRAY(uint64_t) stack;
    ARRAY(uint64_t) slices;
    ARRAY(int64_t) values;
    enum deep_form deep_form;
    struct shortener shortener;
    struct intern stems;          /* the profile's that have been written, by address */
    ARRAY(uint32_t) stem_numbers; /* beside STEMS */
    uint32_t stem_count;
};

/* One longer symbol would have the whole file refused.  */
static int64_t string_id(struct pprof_writer *writer, struct span text)
{
    return intern_add(&writer->strings, 0, span_head(text, LIMIT_NAME));
}

/* Messages that follow one another are read as one, so each part is packed as it is made.  */
static void add_part(struct pprof_writer *writer, const Pprof__Profile *part)
{
    uint8_t *room = (uint8_t *)buf_reserve(&writer->packed, pprof__profile__get_packed_size(part));
    writer->packed.len += pprof__profile__pack(part, room);
}

#define ADD_ONE(writer, field, message)                                                            \
    do {                                                                                           \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        part.n_##field = 1;                                                                        \
        part.field = &(__typeof__(&(message))){&(message)};                                        \
        add_part(writer, &part);                                                                   \
    } while (0)

static void add_type(struct pprof_writer *writer, struct span name, const char *unit)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_id(writer, name);
    type.unit = string_id(writer, span_of(unit));
    ADD_ONE(writer, sample_types, type);
}

/* Whether it needs a column for its samples before that of their periods.  */
static bool has_two_columns(const struct event *event)
{
    return event->has_periods && event_counts_samples(event);
}

static void add_types(struct pprof_writer *writer)
{
    size_t count = 0;
    bool is_alone = writer->profile->events.count == 1;
    ARRAY_EACH (event, writer->profile->events) {
        if (has_two_columns(event)) {
            writer->text.len = 0;
            if (!is_alone)
                buf_printf(&writer->text, "%.*s_", SPAN_ARG(event->name));
            buf_add_string(&writer->text, "samples");
            add_type(writer, buf_span(&writer->text), "count");
            count++;
        }
        const char *unit = event_weight_unit(event);
        bool is_count = has_two_columns(event) ? strcmp(unit, "events") == 0
                                               : is_alone && strcmp(unit, "samples") == 0;
        add_type(writer, event->name, is_count ? "count" : unit);
        *ARRAY_PUSH(writer->columns) = count++;
    }
    ARRAY_REACH(writer->values, count - 1);
}

static void add_mapping(struct pprof_writer *writer, const struct image *image)
{
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = (uint64_t)(image - writer->profile->images.items) + 1;
    mapping.file = string_id(writer, image->path);
    mapping.build_id = string_id(writer, image->build_id);
    /* Or pprof would look for names itself, in whichever build has the path by then.  */
    mapping.has_functions = mapping.has_files = mapping.has_lines = true;
    mapping.has_inlined_frames = true;
    ADD_ONE(writer, mappings, mapping);
}

/* pprof takes the first for the program.  */
static void add_mappings(struct pprof_writer *writer)
{
    for (int is_program = 1; is_program >= 0; is_program--)
        ARRAY_EACH (image, writer->profile->images)
            if ((image->path.len && !image_is_shared(image->path)) == is_program)
                add_mapping(writer, image);
}

static void add_sources(struct pprof_writer *writer)
{
    ARRAY_EACH (each, writer->profile->sources) {
        Pprof__Source source = PPROF__SOURCE__INIT;
        source.file = string_id(writer, each->name);
        source.directory = string_id(writer, each->directory);
        source.program = string_id(writer, each->program);
        source.is_standard_library = each->is_standard_library;
        ADD_ONE(writer, sources, source);
    }
}

static void add_function(struct pprof_writer *writer, const struct location *location)
{
    const struct function *ours = profile_function(writer->profile, location->function);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = location->function + 1U;
    buf_set(&writer->text, ours->name);
    buf_add(&writer->text, ours->suffix);
    function.name = string_id(writer, buf_span(&writer->text));
    function.symbol = string_id(writer, location->symbol);
    function.file = string_id(writer, ours->place.file);
    function.line = ours->place.line;
    function.category = string_id(writer, ours->category);
    function.stamp = string_id(writer, ours->stamp);
    function.origin = ours->origin;
    function.is_opaque = ours->is_opaque;
    function.source = ours->source + 1;
    function.source_line = ours->line;
    function.sibling = ours->traits.sibling;
    function.sibling_count = ours->traits.sibling_count;
    function.shape = ours->traits.shape;
    function.family = ours->traits.family;
    function.size = ours->traits.size;
    ADD_ONE(writer, functions, function);
}

/* Each frame is a location of its own, since speedscope shows only the last line of one.  */
static uint64_t add_location(struct pprof_writer *writer, const struct location *ours)
{
    bool is_inlined = location_is_inlined(ours);
    const uint32_t key[] = {ours->function,  ours->source, ours->line,
                            ours->precision, is_inlined,   ours->is_mixed};
    uint32_t known = intern_count(&writer->location_keys);
    uint32_t id = intern_add(&writer->location_keys, 0, BYTES_OF(key));
    if (id < known)
        return id + 1U;
    if (!writer->has_function.items[ours->function])
        add_function(writer, ours);
    writer->has_function.items[ours->function] = true;

    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = ours->function + 1U;
    line.line =
        ours->source == profile_function(writer->profile, ours->function)->source ? ours->line : 0;
    line.source = ours->source + 1;
    line.source_line = ours->line;
    line.precision = ours->precision;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id + 1U;
    location.mapping_id = ours->image + 1U;
    location.n_lines = 1;
    location.lines = &(Pprof__Line *){&line};
    location.is_inlined = is_inlined;
    location.is_mixed = ours->is_mixed;
    ADD_ONE(writer, locations, location);
    return location.id;
}

static uint64_t location_id(struct pprof_writer *writer, uint32_t location)
{
    uint64_t *id = &writer->location_ids.items[location];
    if (!*id)
        *id = add_location(writer, &writer->profile->locations.items[location]);
    return *id;
}

static uint32_t add_stem(struct pprof_writer *writer, const uint32_t *locations, size_t depth,
                         uint32_t outer)
{
    uint32_t ids[STEM_DEPTH];
    for (size_t i = 0; i < depth; i++)
        ids[i] = (uint32_t)location_id(writer, locations[i]);
    Pprof__Stem stem = PPROF__STEM__INIT;
    stem.n_location_ids = depth;
    stem.location_ids = ids;
    stem.outer = outer;
    ADD_ONE(writer, stems, stem);
    return ++writer->stem_count;
}

/* Add to STEMS those of SAMPLE that it lacks, from the innermost.  Gives the id of the next one
   out, which it had already, or NO_ID.  */
static uint32_t meet_stems(struct intern *stems, const struct sample *sample)
{
    for (const struct stem *stem = sample->stem; stem; stem = stem->outer) {
        uintptr_t address = (uintptr_t)stem;
        uint32_t known = intern_count(stems), id = intern_add(stems, 0, BYTES_OF(address));
        if (id < known)
            return id;
    }
    return NO_ID;
}

/* LOCATIONS is SAMPLE's whole stack.  Gives the number of the stem that starts it.  */
static uint32_t add_stems(struct pprof_writer *writer, const struct sample *sample,
                          const uint32_t *locations)
{
    size_t first_new = intern_count(&writer->stems), inner = sample_inner_depth(sample);
    uint32_t known = meet_stems(&writer->stems, sample);
    ARRAY_REACH(writer->stem_numbers, intern_count(&writer->stems));
    uint32_t outer = known == NO_ID ? 0 : writer->stem_numbers.items[known];
    for (size_t id = intern_count(&writer->stems); id-- > first_new;)
        outer = writer->stem_numbers.items[id] =
            add_stem(writer, locations + inner + (id - first_new) * STEM_DEPTH, STEM_DEPTH, outer);
    return add_stem(writer, locations, inner, outer);
}

static enum deep_form choose_deep_form(const struct profile *profile)
{
    struct intern stems = {0};
    uint64_t frames = 0, deep_frames = 0, deep_samples = 0;
    bool has_too_deep = false;
    ARRAY_EACH (sample, profile->samples) {
        frames += sample->depth;
        has_too_deep |= sample->depth > LIMIT_STACK;
        if (sample->depth > DEEP) {
            deep_frames += sample->depth;
            deep_samples++;
            meet_stems(&stems, sample);
        }
    }
    bool fits =
        !has_too_deep && frames <= MOST_FRAMES && intern_count(&stems) + deep_samples <= MOST_STEMS;
    intern_free(&stems);
    return deep_frames <= FEW_DEEP_FRAMES ? IN_FULL : fits ? SHORTENED_WITH_STEMS : SHORTENED_ONLY;
}

static void set_stack(struct pprof_writer *writer, const struct sample *ours, Pprof__Sample *sample)
{
    const uint32_t *locations = profile_stack(writer->profile, ours);
    size_t depth = ours->depth;
    if (depth > DEEP && writer->deep_form != IN_FULL) {
        if (writer->deep_form == SHORTENED_WITH_STEMS)
            sample->stem = add_stems(writer, ours, locations);
        shorten(&writer->shortener, locations, depth);
        locations = writer->shortener.stack.items;
        depth = writer->shortener.stack.count;
    }
    ARRAY_REACH(writer->stack, depth);
    for (size_t i = 0; i < depth; i++)
        writer->stack.items[i] = location_id(writer, locations[i]);
    sample->n_location_ids = depth;
    sample->location_ids = writer->stack.items;
}

static void list_slices(struct pprof_writer *writer, const struct slices *slices)
{
    writer->slices.count = 0;
    for (uint32_t i = 0; slices && i < slices->count; i++) {
        const struct slice_cost *cost = &slices->items[i];
        *ARRAY_PUSH(writer->slices) = cost->slice - (i ? cost[-1].slice : 0);
        *ARRAY_PUSH(writer->slices) = cost->count;
        *ARRAY_PUSH(writer->slices) = cost->weight;
    }
}

static Pprof__Label label(struct pprof_writer *writer, const char *key, struct span text)
{
    Pprof__Label made = PPROF__LABEL__INIT;
    made.key = string_id(writer, span_of(key));
    made.text = string_id(writer, text);
    return made;
}

static void add_sample(struct pprof_writer *writer, const struct sample *ours)
{
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    set_stack(writer, ours, &sample);
    int64_t *weight = &writer->values.items[writer->columns.items[ours->event]];
    int64_t *count = weight - has_two_columns(&writer->profile->events.items[ours->event]);
    *count = (int64_t)ours->amount.count;
    *weight = (int64_t)ours->amount.weight;

    const struct run_thread *known = profile_find_thread(writer->profile, ours->thread);
    Pprof__Label command = label(writer, PPROF_COMMAND, ours->command);
    Pprof__Label thread = label(writer, PPROF_THREAD, NO_TEXT);
    Pprof__Label name = label(writer, PPROF_THREAD_NAME, known ? known->name : NO_TEXT);
    Pprof__Label run = label(writer, PPROF_RUN, NO_TEXT), *labels[4];
    run.number = ours->run + 1;
    thread.number = ours->thread;
    sample.labels = labels;
    if (ours->command.len)
        labels[sample.n_labels++] = &command;
    if (ours->thread)
        labels[sample.n_labels++] = &thread;
    if (name.text)
        labels[sample.n_labels++] = &name;
    if (writer->profile->run.count)
        labels[sample.n_labels++] = &run;
    list_slices(writer, ours->slices);
    sample.n_slices = writer->slices.count;
    sample.slices = writer->slices.items;
    sample.n_values = writer->values.count;
    sample.values = writer->values.items;
    ADD_ONE(writer, samples, sample);
    *count = *weight = 0;
}

static void add_threads(struct pprof_writer *writer)
{
    ARRAY_EACH (ours, writer->profile->threads) {
        Pprof__Thread thread = PPROF__THREAD__INIT;
        thread.number = ours->number;
        thread.process = ours->process;
        thread.name = string_id(writer, ours->name);
        thread.start = ours->start;
        thread.end = ours->end;
        ADD_ONE(writer, threads, thread);
    }
}

static void add_run(struct pprof_writer *writer)
{
    const struct profile *profile = writer->profile;
    Pprof__Run run = PPROF__RUN__INIT;
    run.is_by_mlrecord = profile->run.is_by_mlrecord;
    run.count = profile->run.count;
    run.recorder_time = profile->run.recorder_time;
    run.load = profile->run.load;
    run.has_joined = profile->run.has_joined;
    run.peak_memory = profile->run.peak_memory;
    run.clock = string_id(writer, profile->run.clock);
    run.cut_depth = profile->run.cut_depth;
    run.slice_length = profile->slice_length;
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_id(writer, profile->events.items->name);
    type.unit = string_id(writer, span_of(event_weight_unit(profile->events.items)));
    ARRAY(int64_t) comments = {0};
    ARRAY_EACH (note, profile->run.notes)
        *ARRAY_PUSH(comments) = string_id(writer, *note);
    if (writer->deep_form == SHORTENED_ONLY)
        *ARRAY_PUSH(comments) = string_id(writer, span_of(shortened_note));

    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.run = &run;
    part.duration = (int64_t)profile->run.elapsed;
    part.period = (int64_t)profile->run.period;
    part.period_type = part.period ? &type : NULL;
    part.n_comments = comments.count;
    part.comments = comments.items;
    add_part(writer, &part);
    ARRAY_FREE(comments);
}

static ProtobufCBinaryData bytes_of(struct span text)
{
    return (ProtobufCBinaryData){text.len, (uint8_t *)text.ptr};
}

static void add_strings(struct pprof_writer *writer, uint32_t event)
{
    Pprof__Profile choice = PPROF__PROFILE__INIT;
    choice.default_sample_type = string_id(writer, writer->profile->events.items[event].name);
    add_part(writer, &choice);
    for (uint32_t id = 0; id < intern_count(&writer->strings); id++) {
        struct span text = intern_text(&writer->strings, id);
        writer->text.len = 0;
        add_utf8(&writer->text, text);
        ProtobufCBinaryData valid = bytes_of(buf_span(&writer->text));
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_strings = 1;
        part.strings = &valid;
        add_part(writer, &part);
        if (valid.len == text.len)
            continue;
        Pprof__RawString raw = PPROF__RAW_STRING__INIT;
        raw.index = id;
        raw.text = bytes_of(text);
        ADD_ONE(writer, raw_strings, raw);
    }
}

void pprof_write(const struct profile *profile, uint32_t event, struct writer *out)
{
    struct pprof_writer writer = {.profile = profile, .deep_form = choose_deep_form(profile)};
    string_id(&writer, NO_TEXT);
    ARRAY_REACH(writer.location_ids, profile->locations.count);
    ARRAY_REACH(writer.has_function, profile->functions->list.count);
    add_types(&writer);
    add_mappings(&writer);
    add_sources(&writer);
    ARRAY_EACH (sample, profile->samples)
        add_sample(&writer, sample);
    add_threads(&writer);
    add_run(&writer);
    add_strings(&writer, event);
    if (writer.packed.len > LIMIT_PPROF)
        diag_note_at(out->name, 0,
                     "larger than the pprof limit of %d MiB once inflated, so only other tools can "
                     "read it; record with a lower -F or --max-depth",
                     LIMIT_PPROF / MIB);
    gzip_pack(buf_span(&writer.packed), &out->buf);

    intern_free(&writer.strings);
    intern_free(&writer.location_keys);
    buf_free(&writer.text);
    buf_free(&writer.packed);
    ARRAY_FREE(writer.location_ids);
    ARRAY_FREE(writer.has_function);
    ARRAY_FREE(writer.columns);
    ARRAY_FREE(writer.stack);
    ARRAY_FREE(writer.slices);
    ARRAY_FREE(writer.values);
    shortener_free(&writer.shortener);
    intern_free(&writer.stems);
    ARRAY_FREE(writer.stem_numbers);
}
