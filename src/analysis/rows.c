#include "analysis/rows.h"

#include "analysis/match.h"
#include "analysis/programs.h"
#include "builds/image_name.h"
#include "sources/landmarks.h"

const char *const row_kind_names[] = {"function", "line",    "module", "file",
                                      "category", "command", "thread", NULL};

enum { OF_FUNCTION, OF_LABEL, OF_CATEGORY, OF_RUNNER };

struct category *find_category(struct row_finder *finder, struct span name)
{
    struct figures *figures = finder->figures;
    uint32_t id = intern_add(&finder->category_keys, 0, name);
    if (id == figures->categories.count) {
        struct category *category = figures_allocate(figures, sizeof *category);
        *category =
            (struct category){name, category_kind_of(name), id, NO_ID, .sums = sums_new(figures)};
        *ARRAY_PUSH(figures->categories) = category;
    }
    return figures->categories.items[id];
}

/* A new row is a copy of MODEL.  */
static uint32_t row_of_key(struct row_finder *finder, uint32_t tag, struct span key,
                           struct figure_row model)
{
    struct figures *figures = finder->figures;
    uint32_t id = intern_add(&finder->row_keys, tag, key);
    if (id == figures->rows.count) {
        model.name = intern_keep(&figures->texts, model.name);
        for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++)
            model.sums[figure] = sums_new(figures);
        *ARRAY_PUSH(figures->rows) = model;
    }
    return id;
}

uint32_t find_category_row(struct row_finder *finder, struct category *category)
{
    if (category->row != NO_ID)
        return category->row;
    bool is_stand_in = finder->figures->kind != CATEGORY_ROWS;
    buf_set(&finder->text, is_stand_in ? SPAN("<") : NO_TEXT);
    buf_add(&finder->text, category->name);
    buf_fill(&finder->text, '>', is_stand_in);
    return category->row =
               row_of_key(finder, OF_CATEGORY, category->name,
                          (struct figure_row){buf_span(&finder->text), .category = category,
                                              .is_stand_in = is_stand_in, .is_category = true});
}

static struct place definition_of(const struct profile *profile, const struct function *function)
{
    return function->place.file.len || function->source == NO_ID
               ? function->place
               : (struct place){profile->sources.items[function->source].name, function->line};
}

static uint32_t function_row(struct row_finder *finder, const struct visit *visit, size_t frame,
                             struct category *category)
{
    const struct location *location = visit_location(visit, frame);
    struct figures *figures = finder->figures;
    const struct function *function = profile_function(visit->profile, location->function);
    struct place place = definition_of(visit->profile, function);
    const struct function_match *match = visit_match(figures, visit, frame);
    uint32_t key[] = {match->number, 0, 0};
    bool has_line = figures->kind == LINE_ROWS && location->source != NO_ID;
    bool is_lost = has_line && line_has_no_match(figures, visit->side, visit->stack[frame]);
    if (has_line && !is_lost) {
        place =
            (struct place){visit->profile->sources.items[location->source].name, location->line};
        key[1] = location->source == function->source
                     ? NO_ID
                     : intern_add(&figures->texts, 0, place.file) + 1;
        key[2] = (uint32_t)figures->matches->line_at[visit->side][visit->stack[frame]];
    }
    finder->text.len = 0;
    if (figures_compare(figures) && function->origin == NAMED_BY_NOTHING) {
        add_stable_name(&finder->text, function);
    } else {
        buf_add(&finder->text, function->name);
        buf_add(&finder->text, function->suffix);
    }
    return row_of_key(finder, OF_FUNCTION, BYTES_OF(key),
                      (struct figure_row){buf_span(&finder->text), place.file, place.line,
                                          visit->side == CURRENT ? function : NULL,
                                          .category = category,
                                          .is_merged = match->is_merged || is_lost});
}

/* Many packages have a src/util.ml.  Under dune their folders are hidden, but their modules differ.
 */
static struct span origin_of(const struct figures *figures, const struct visit *visit, uint32_t id)
{
    const struct function *function = profile_function(visit->profile, id);
    if (visit->is_other_program)
        return image_file_name(function->image);
    if (figures->kind != FILE_ROWS || function->source == NO_ID)
        return NO_TEXT;
    const struct source *source = &visit->profile->sources.items[function->source];
    struct span module = function->name;
    if (span_starts(source->directory, DUNE_ROOT))
        return span_take_field(&module, '.');
    /* The base may have been built in another folder.  */
    if (figures_compare(figures))
        return is_selected(figures->mine, visit->side, id) ? NO_TEXT : SPAN("not mine");
    return span_starts(source->name, "/") ? NO_TEXT : source->directory;
}

static uint32_t label_row(struct row_finder *finder, struct figure_row model, struct span origin)
{
    buf_set(&finder->text, model.name);
    buf_add_char(&finder->text, '\0');
    buf_add(&finder->text, origin);
    uint32_t id = row_of_key(finder, OF_LABEL, buf_span(&finder->text), model);
    ARRAY_REACH(finder->origins, id);
    finder->origins.items[id] = origin;
    return id;
}

uint32_t find_row(struct row_finder *finder, const struct visit *visit, size_t frame)
{
    const struct location *location = visit_location(visit, frame);
    const struct function *function = profile_function(visit->profile, location->function);
    struct category *category = finder->figures->category_of[visit->side].items[location->function];
    enum row_kind kind = finder->figures->kind;
    category->is_used = true;
    if (kind <= LINE_ROWS)
        return function_row(finder, visit, frame, category);
    struct span label = kind == MODULE_ROWS ? function->module
                        : kind == FILE_ROWS ? definition_of(visit->profile, function).file
                                            : NO_TEXT;
    if (!label.len)
        return find_category_row(finder, category);
    return label_row(
        finder,
        (struct figure_row){label, kind == FILE_ROWS ? label : NO_TEXT, .category = category},
        origin_of(finder->figures, visit, location->function));
}

uint32_t find_runner_row(struct row_finder *finder, const struct visit *visit)
{
    const struct figures *figures = finder->figures;
    bool has_number = figures->kind == THREAD_ROWS && !figures_compare(figures);
    finder->text.len = 0;
    add_runner_name(&finder->text, figures, figures->kind, visit);
    return row_of_key(finder, OF_RUNNER, buf_span(&finder->text),
                      (struct figure_row){buf_span(&finder->text), .category = visit->category,
                                          .thread = has_number ? visit->sample->thread : 0});
}

void tell_rows_apart(struct row_finder *finder)
{
    struct figures *figures = finder->figures;
    struct intern names = {0};
    /* My rows are the first to claim a name.  */
    for (int is_mine = 1; is_mine >= 0; is_mine--) {
        for (size_t id = 0; id < finder->origins.count; id++) {
            struct figure_row *row = &figures->rows.items[id];
            struct span origin = finder->origins.items[id];
            uint32_t known = intern_count(&names);
            if (row->is_mine != is_mine || intern_add(&names, 0, row->name) == known)
                continue;
            buf_set(&finder->text, row->name);
            buf_printf(&finder->text, " (%.*s)", SPAN_ARG(origin.len ? origin : SPAN("another")));
            row->name = intern_keep(&figures->texts, buf_span(&finder->text));
        }
    }
    intern_free(&names);
}

void row_finder_free(struct row_finder *finder)
{
    intern_free(&finder->row_keys);
    intern_free(&finder->category_keys);
    ARRAY_FREE(finder->origins);
    buf_free(&finder->text);
}
