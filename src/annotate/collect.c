#include "annotate/collect.h"

#include "languages/path.h"
#include "names/image_name.h"

/* What is worked out once for a symbol in an image.  */
struct site {
    uint32_t function, reference, branch_line;
    uint32_t table; /* of line rows, numbered from 1 */
    bool is_resolved;
};

struct line_table {
    const struct map *map;
    uint64_t size;
    size_t first_row, row_count;
};

/* A function of MLton's has hundreds of labels, which mostly need the answers of the last.  */
struct memo {
    const struct map *map;
    uint32_t source, reference;
    uint32_t part; /* numbered from 1 */
};

struct collector {
    struct annotation *annotation;
    const struct profile *profile;
    struct labeler *labeler;
    ARRAY(struct site) sites;
    ARRAY(struct memo) memos; /* one for each function */
    ARRAY(struct line_table) tables;
    ARRAY(struct line_row) rows;
    struct intern functions, references, categories, parts;
    struct intern reported_files;
    ARRAY(uint32_t) reported_sources;
    struct buf key;
};

static struct span program_of(const struct collector *collector, const struct map *map,
                              struct span image)
{
    ARRAY_EACH (loaded, collector->labeler->names->resolver.maps.maps)
        if (loaded->map == map && loaded->binary)
            return span_of(loaded->binary);
    return span_starts(image, "/") ? image : NO_TEXT;
}

/* CATEGORY is that of the function whose code it is.  */
static bool is_standard_library(struct map_source source, struct span category)
{
    if (span_starts(source.file, "$(SML_LIB)"))
        return true;
    /* Without a folder, only the category tells the library's list.ml from the program's.  */
    return source.directory.len ? span_is(span_basename(source.directory), "stdlib")
                                : span_is(category, "standard library");
}

static uint32_t refer(struct collector *collector, const struct site *site, const struct map *map,
                      struct map_source source)
{
    struct annotation *annotation = collector->annotation;
    const struct function *function = &annotation->functions.items[site->function];
    struct span program = program_of(collector, map, function->image);
    bool is_library =
        is_standard_library(source, annotation->categories.items[function->category].name);
    buf_set(&collector->key, source.file);
    buf_add_char(&collector->key, '\n');
    buf_add(&collector->key, source.directory);
    buf_add_char(&collector->key, '\n');
    buf_add(&collector->key, program);
    uint32_t id = intern_add(&collector->references, is_library, buf_span(&collector->key));
    if (id == annotation->references.count)
        *ARRAY_PUSH(annotation->references) =
            (struct reference){.name = arena_copy(&annotation->texts, source.file),
                               .directory = source.directory,
                               .program = program,
                               .is_standard_library = is_library,
                               .file = NO_ID};
    return id;
}

static bool has_source(const struct map *map, uint32_t number)
{
    return map && number && number <= map->sources.count;
}

static void define(struct annotation *annotation, struct function *function, uint32_t reference,
                   uint32_t line)
{
    function->reference = reference;
    function->line = line;
    struct span name = path_last_part(function->name);
    static const char *const nameless[] = {"", "(fun)", "fn", "entry", "<main>"};
    if (!span_is_any(name, nameless, COUNT_OF(nameless)) && !span_starts(name, "fun_"))
        *ARRAY_PUSH(annotation->references.items[reference].landmarks) =
            (struct landmark){line, path_unbracket(name)};
}

static uint32_t category_number(struct collector *collector, struct span name)
{
    struct annotation *annotation = collector->annotation;
    uint32_t id = intern_add(&collector->categories, 0, name);
    if (id == annotation->categories.count)
        *ARRAY_PUSH(annotation->categories) =
            (struct category){name, sums_new(annotation), sums_new(annotation)};
    return id;
}

static uint32_t function_number(struct collector *collector, struct symbol symbol,
                                const struct name *name)
{
    struct annotation *annotation = collector->annotation;
    buf_set(&collector->key, image_file_name(symbol.image));
    buf_add_char(&collector->key, '\n');
    label_add_identity(name, &collector->key);
    uint32_t id = intern_add(&collector->functions, 0, buf_span(&collector->key));
    if (id < annotation->functions.count)
        return id;

    ARRAY_PUSH(collector->memos)->reference = NO_ID;
    struct name definition = *name;
    definition.branch_line = 0;
    collector->key.len = 0;
    spell(&collector->key, &definition, NO_TEXT, STYLE_TEXT, &(struct spelling){0});
    struct span label = arena_copy(&annotation->texts, buf_span(&collector->key));
    *ARRAY_PUSH(annotation->functions) = (struct function){
        .name = span_head(label, name->text.len + name->suffix.len),
        .label = label,
        .symbol = symbol.text,
        .image = symbol.image,
        .category = category_number(collector, label_category(collector->labeler, symbol, name)),
        .reference = NO_ID,
        .shown_file = NO_ID,
        .sums = sums_new(annotation),
    };
    return id;
}

static uint32_t keep_rows(struct collector *collector, const struct name *name)
{
    struct line_table table = {name->map, name->entry.size, collector->rows.count, 0};
    struct line_row row;
    for (struct span rest = name->entry.rows; rest.len && line_row_take(&rest, &row);
         table.row_count++)
        *ARRAY_PUSH(collector->rows) = row;
    *ARRAY_PUSH(collector->tables) = table;
    return (uint32_t)collector->tables.count;
}

static uint32_t refer_to_definition(struct collector *collector, const struct site *site,
                                    const struct name *name)
{
    struct memo *memo = &collector->memos.items[site->function];
    if (memo->reference != NO_ID && memo->map == name->map && memo->source == name->entry.source)
        return memo->reference;
    memo->map = name->map;
    memo->source = name->entry.source;
    struct map_source source = has_source(name->map, memo->source)
                                   ? name->map->sources.items[memo->source - 1]
                                   : (struct map_source){name->place.file, NO_TEXT};
    memo->reference = source.file.len ? refer(collector, site, name->map, source) : NO_ID;
    return memo->reference;
}

static void resolve_site(struct collector *collector, const struct sample *sample,
                         struct site *site)
{
    struct annotation *annotation = collector->annotation;
    struct symbol symbol = profile_symbol(collector->profile, sample_site(sample, 0));
    struct name name;
    label_function(collector->labeler, symbol, sample->spot.place, &name);
    /* mlprof gives one name to many functions, and tells them apart by their places.  */
    *site = (struct site){.is_resolved = symbol.form != FORM_SOURCE,
                          .function = function_number(collector, symbol, &name),
                          .branch_line = name.branch_line};
    site->reference = refer_to_definition(collector, site, &name);

    struct function *function = &annotation->functions.items[site->function];
    if (function->reference == NO_ID && site->reference != NO_ID && name.place.line)
        define(annotation, function, site->reference, name.place.line);
    /* An offset in a clone or a stub says nothing of the function's own code.  */
    if (name.entry.rows.len && !name.suffix.len &&
        native_without_clone(symbol.text).len == symbol.text.len)
        site->table = keep_rows(collector, &name);
}

static const struct line_row *row_at(const struct collector *collector,
                                     const struct line_table *table, uint64_t offset)
{
    if (!table->row_count || (table->size && offset >= table->size))
        return NULL;
    const struct line_row *rows = collector->rows.items + table->first_row;
    size_t low = 0, high = table->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && rows[low - 1].line ? &rows[low - 1] : NULL;
}

static bool read_reported_place(struct span text, struct place *out)
{
    const char *remark = span_search(text, " (discriminator ");
    return place_parse(span_trim(remark ? span_between(text.ptr, remark) : text), out) &&
           out->line && !span_is(out->file, "??") && !span_is(out->file, ".");
}

/* Profilers print a file's last name only, or join it to its folder.  */
static bool may_be_named(struct span recorded, struct span reported)
{
    struct span longer = recorded.len > reported.len ? recorded : reported;
    struct span shorter = recorded.len > reported.len ? reported : recorded;
    size_t start = longer.len - shorter.len;
    return span_equal(span_from(longer, start), shorter) &&
           (!start || longer.ptr[start - 1] == '/');
}

/* The number of the one source of MAP that can be FILE, or 0.  */
static uint32_t source_named(struct collector *collector, const struct map *map, struct span file)
{
    buf_set(&collector->key, span_of(map->path));
    buf_add_char(&collector->key, '\n');
    buf_add(&collector->key, file);
    uint32_t id = intern_add(&collector->reported_files, 0, buf_span(&collector->key));
    if (id == collector->reported_sources.count) {
        uint32_t found = 0, count = 0;
        for (uint32_t number = 1; number <= map->sources.count; number++)
            if (may_be_named(map->sources.items[number - 1].file, file))
                found = count++ ? 0 : number;
        *ARRAY_PUSH(collector->reported_sources) = found;
    }
    return collector->reported_sources.items[id];
}

static uint32_t refer_to_reported(struct collector *collector, const struct site *site,
                                  struct span file)
{
    if (site->reference != NO_ID &&
        may_be_named(collector->annotation->references.items[site->reference].name, file))
        return site->reference;
    const struct map *map = collector->memos.items[site->function].map;
    uint32_t number = map ? source_named(collector, map, file) : 0;
    return refer(collector, site, map,
                 number ? map->sources.items[number - 1] : (struct map_source){file, NO_TEXT});
}

static struct part part_at(const struct site *site, uint32_t reference, uint32_t line,
                           enum placement placement)
{
    return (struct part){site->function, reference, NO_ID, line, placement, NULL};
}

static struct part locate(struct collector *collector, const struct site *site,
                          const struct spot *spot)
{
    if (site->table && spot->has_offset) {
        const struct line_table *table = &collector->tables.items[site->table - 1];
        const struct line_row *row = row_at(collector, table, spot->offset);
        const struct map *map = table->map;
        if (row && has_source(map, row->source))
            return part_at(site, refer(collector, site, map, map->sources.items[row->source - 1]),
                           row->line, ON_LINE);
        if (row && !row->source && site->reference != NO_ID)
            return part_at(site, site->reference, row->line, ON_LINE);
    }

    struct place reported;
    bool is_reported = spot->place.len && read_reported_place(spot->place, &reported);
    if (is_reported && spot->place_is_line)
        return part_at(site, refer_to_reported(collector, site, reported.file), reported.line,
                       ON_LINE);
    if (site->branch_line && site->reference != NO_ID)
        return part_at(site, site->reference, site->branch_line, ON_BRANCH);

    struct function *function = &collector->annotation->functions.items[site->function];
    if (function->reference == NO_ID && is_reported)
        define(collector->annotation, function, refer_to_reported(collector, site, reported.file),
               reported.line);
    return part_at(site, function->reference, function->line,
                   function->reference == NO_ID ? NO_PLACE : ON_DEFINITION);
}

static struct amount *sums_of_part(struct collector *collector, struct part part)
{
    struct annotation *annotation = collector->annotation;
    struct memo *memo = &collector->memos.items[part.function];
    if (memo->part) {
        const struct part *last = &annotation->parts.items[memo->part - 1];
        if (last->reference == part.reference && last->line == part.line &&
            last->placement == part.placement)
            return last->sums;
    }

    const uint32_t key[] = {part.function, part.reference, part.line};
    uint32_t id =
        intern_add(&collector->parts, part.placement, (struct span){(const char *)key, sizeof key});
    memo->part = id + 1;
    ARRAY_REACH(annotation->parts, id);
    struct part *kept = &annotation->parts.items[id];
    if (!kept->sums) {
        *kept = part;
        kept->sums = sums_new(annotation);
    }
    return kept->sums;
}

static void collect_sample(struct collector *collector, const struct sample *sample,
                           uint32_t main_event)
{
    uint32_t id = sample_site(sample, 0);
    ARRAY_REACH(collector->sites, id);
    struct site *site = &collector->sites.items[id];
    if (!site->is_resolved)
        resolve_site(collector, sample, site);

    /* An empty sample can still tell where its function is defined.  */
    struct part part = locate(collector, site, &sample->spot);
    if (!sample->amount.count && !sample->amount.weight)
        return;
    uint32_t event = sample->event == main_event ? 0 : sample->event + (sample->event < main_event);
    struct amount *sum = &sums_of_part(collector, part)[event];
    sum->count += sample->amount.count;
    sum->weight += sample->amount.weight;
    sum->percent += sample->amount.percent;
}

static void tell_labels_apart(struct annotation *annotation)
{
    struct intern labels = {0};
    struct buf label = {0};
    ARRAY_EACH (function, annotation->functions) {
        uint32_t known = intern_count(&labels);
        if (intern_add(&labels, function->category, function->label) == known)
            continue;
        buf_set(&label, function->label);
        spell_original(&label, span_equal(function->symbol, function->name)
                                   ? image_file_name(function->image)
                                   : function->symbol);
        function->label = arena_copy(&annotation->texts, buf_span(&label));
    }
    buf_free(&label);
    intern_free(&labels);
}

void collect_samples(struct annotation *annotation, const struct profile *profile,
                     uint32_t main_event, struct labeler *labeler)
{
    *ARRAY_PUSH(annotation->events) = profile->events.items[main_event];
    for (uint32_t event = 0; event < profile->events.count; event++)
        if (event != main_event)
            *ARRAY_PUSH(annotation->events) = profile->events.items[event];

    struct collector collector = {.annotation = annotation, .profile = profile, .labeler = labeler};
    for (uint32_t id = 0; id < profile_sample_count(profile); id++) {
        struct sample sample = profile_sample(profile, id);
        if (sample.amount.count || sample.amount.weight || sample.spot.place.len)
            collect_sample(&collector, &sample, main_event);
    }
    ARRAY_FREE(collector.sites);
    ARRAY_FREE(collector.memos);
    ARRAY_FREE(collector.tables);
    ARRAY_FREE(collector.rows);
    intern_free(&collector.functions);
    intern_free(&collector.references);
    intern_free(&collector.categories);
    intern_free(&collector.parts);
    intern_free(&collector.reported_files);
    ARRAY_FREE(collector.reported_sources);
    buf_free(&collector.key);
    tell_labels_apart(annotation);
}
