/* mlreport's three views for a terminal: the table, the calls and the tree.  */
#include "views/table/write.h"

#include "base/text.h"
#include "views/phrases.h"
#include "views/table/heading.h"

enum {
    GAP = 2,
    SHARE_WIDTH = 6,
    LEAST_NOTE = 24,
    LEAST_NAME = 32,
    LEAST_ROWS = 10,
    HOT_PERCENT = 20,
    WARM_PERCENT = 5
};
/* Past this depth the tree starts again at the left.  */
enum { MOST_INDENT = 24 };

static const char *const figure_titles[] = {"Charged", "Self", "Total"};
static const char *const kind_titles[] = {"Function", "Line", "Module", "File", "Category"};

struct report_printer {
    struct screen screen;
    const struct report_view *view;
    const struct figures *figures;
    size_t amount_width; /* of a column, with --base */
    size_t name_width;
};

static void put_title(struct report_printer *printer, const char *title, size_t width)
{
    buf_add_string(&printer->screen.text, title);
    screen_put_right(&printer->screen, width, BOLD);
    screen_skip(&printer->screen, GAP);
}

static size_t share_width(enum figure figure)
{
    return figure == CHARGED ? strlen(figure_titles[CHARGED]) : SHARE_WIDTH;
}

static void put_share(struct report_printer *printer, struct cost cost, size_t width, bool is_key)
{
    double percent = figures_percent(printer->figures, CURRENT, cost.weight);
    if (cost.weight)
        buf_printf(&printer->screen.text, "%.1f%%", percent);
    screen_put_right(&printer->screen, width,
                     !is_key                   ? PLAIN
                     : percent >= HOT_PERCENT  ? HOT
                     : percent >= WARM_PERCENT ? WARM
                                               : PLAIN);
    screen_skip(&printer->screen, GAP);
}

static void put_change_titles(struct report_printer *printer)
{
    static const char *const titles[] = {"Base", "Now", "Change"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        put_title(printer, titles[i], printer->amount_width);
    screen_skip(&printer->screen, strlen("noise") + GAP);
}

/* Both amounts, their difference, and a word on it.  IS_LONE if one side lacks the row.  */
static void put_change(struct report_printer *printer, struct cost current, struct cost base,
                       bool is_lone)
{
    struct screen *screen = &printer->screen;
    bool is_noise = figures_is_noise(printer->figures, current, base);
    const uint64_t weights[] = {base.weight, current.weight};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        add_weight(&screen->text, printer->figures, weights[i]);
        screen_put_right(screen, printer->amount_width, PLAIN);
        screen_skip(screen, GAP);
    }
    add_change(&screen->text, printer->figures, current.weight, base.weight);
    screen_put_right(screen, printer->amount_width,
                     is_noise                       ? FAINT
                     : current.weight > base.weight ? HOT
                                                    : COOL);
    const char *word = is_noise ? "noise" : !is_lone ? "" : base.weight ? "gone" : "new";
    screen_skip(screen, GAP);
    buf_add_string(&screen->text, word);
    screen_put(screen, is_noise ? FAINT : BOLD);
    screen_skip(screen, strlen("noise") - strlen(word) + GAP);
}

/* One figure, as a share or, with --base, as a change.  */
static void put_costs(struct report_printer *printer, const struct cost costs[SIDE_COUNT])
{
    if (figures_compare(printer->figures))
        put_change(printer, costs[CURRENT], costs[BASE],
                   !costs[CURRENT].weight || !costs[BASE].weight);
    else
        put_share(printer, costs[CURRENT], SHARE_WIDTH, true);
}

static bool shows(const struct figures *figures, enum figure figure)
{
    return figures->has_stacks || figure == SELF || figure == figures->sort;
}

static void put_figures(struct report_printer *printer, const struct figure_row *row)
{
    const struct figures *figures = printer->figures;
    if (figures_compare(figures)) {
        put_change(printer, row->costs[CURRENT][figures->sort], row->costs[BASE][figures->sort],
                   row->name.len &&
                       (!row->costs[CURRENT][TOTAL].weight || !row->costs[BASE][TOTAL].weight));
        return;
    }
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++)
        if (shows(figures, figure))
            put_share(printer, row->costs[CURRENT][figure], share_width(figure),
                      figure == figures->sort);
}

static void put_label(struct report_printer *printer, const struct figure_row *row, size_t width)
{
    add_row_label(&printer->screen.text, row);
    screen_put_within(&printer->screen, width, row->is_mine ? BOLD : PLAIN);
}

static void put_mostly_in(struct report_printer *printer, const struct figure_row *row)
{
    struct screen *screen = &printer->screen;
    struct split split = split_of(printer->figures, row->first_spending);
    for (size_t i = 0; i < 2 && i < split.parts.count && row->is_mine; i++) {
        const struct spending *part = &split.parts.items[i];
        size_t before = screen->text.len;
        buf_printf(&screen->text, "%s%.*s %.1f%%", i ? ", " : "", SPAN_ARG(part->category),
                   figures_percent(printer->figures, CURRENT, part->weight));
        if (part->weight < row->costs[CURRENT][CHARGED].weight / 10 ||
            text_width(buf_span(&screen->text)) > screen_room(screen)) {
            screen->text.len = before;
            break;
        }
    }
    screen_put(screen, PLAIN);
    ARRAY_FREE(split.parts);
}

static bool has_notes(const struct figures *figures)
{
    return figures->has_stacks && !figures_compare(figures);
}

static void print_row(struct report_printer *printer, const struct figure_row *row)
{
    struct screen *screen = &printer->screen;
    put_figures(printer, row);
    size_t end = screen->column + printer->name_width;
    put_label(printer, row, printer->name_width);
    screen_skip(screen, (end > screen->column ? end - screen->column : 0) + GAP);
    if (has_notes(printer->figures))
        put_mostly_in(printer, row);
    screen_end_line(screen);
}

/* LONGEST is the width of the longest label.  */
static void print_titles(struct report_printer *printer, size_t longest)
{
    struct screen *screen = &printer->screen;
    const struct figures *figures = printer->figures;
    if (figures_compare(figures))
        put_change_titles(printer);
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT && !figures_compare(figures); figure++)
        if (shows(figures, figure))
            put_title(printer, figure_titles[figure], share_width(figure));
    size_t room = screen_room(screen), title = strlen(kind_titles[figures->kind]);
    if (has_notes(figures) && room >= LEAST_NAME + LEAST_NOTE)
        room -= LEAST_NOTE;
    printer->name_width = longest < title ? title : longest < room ? longest : room;
    buf_add_string(&screen->text, kind_titles[figures->kind]);
    if (figures_compare(figures))
        buf_printf(&screen->text, " (%c%s)", *figure_titles[figures->sort] - 'A' + 'a',
                   figure_titles[figures->sort] + 1);
    screen_put(screen, BOLD);
    screen_skip(screen, (printer->name_width > title ? printer->name_width - title : 0) + GAP);
    if (has_notes(figures) && screen_room(screen) >= strlen("Mostly in"))
        put_title(printer, "Mostly in", 0);
    screen_end_line(screen);
}

static size_t label_width(struct report_printer *printer, const struct figure_row *row)
{
    add_row_label(&printer->screen.text, row);
    size_t width = text_width(buf_span(&printer->screen.text));
    printer->screen.text.len = 0;
    return width;
}

static void add_costs(struct cost *sum, struct cost more)
{
    cost_add(sum, &(struct amount){more.count, more.weight, 0});
}

static void end_with_count(struct report_printer *printer, size_t count)
{
    buf_printf(&printer->screen.text, "%zu colder", count);
    screen_put(&printer->screen, FAINT);
    screen_end_line(&printer->screen);
}

static void print_table(struct report_printer *printer)
{
    const struct figures *figures = printer->figures;
    /* Below the rows come the colder ones and the prompt.  */
    size_t taken = printer->screen.line_count + 3, height = printer->view->height;
    size_t most = !height ? SIZE_MAX : height > taken + LEAST_ROWS ? height - taken : LEAST_ROWS;
    ARRAY(const struct figure_row *) shown = {0};
    struct figure_row rest = {0};
    size_t longest = 0, rest_count = 0;
    ARRAY_EACH (id, figures->order) {
        const struct figure_row *row = &figures->rows.items[*id];
        struct cost current = row->costs[CURRENT][figures->sort],
                    base = row->costs[BASE][figures->sort];
        if (shown.count < most && figures_reach(figures, current, base, printer->view->threshold)) {
            *ARRAY_PUSH(shown) = row;
            size_t width = label_width(printer, row);
            longest = width > longest ? width : longest;
        } else if (current.weight || base.weight) {
            rest_count++;
            /* Totals overlap, and so have no sum.  */
            for (enum side side = CURRENT; side < SIDE_COUNT && figures->sort != TOTAL; side++) {
                add_costs(&rest.costs[side][CHARGED], row->costs[side][CHARGED]);
                add_costs(&rest.costs[side][SELF], row->costs[side][SELF]);
            }
        }
    }
    print_titles(printer, longest);
    ARRAY_EACH (row, shown)
        print_row(printer, *row);
    if (rest_count && (figures->sort != TOTAL || !figures_compare(figures)))
        put_figures(printer, &rest);
    if (rest_count)
        end_with_count(printer, rest_count);
    ARRAY_FREE(shown);
    if (figures_compare(figures))
        print_came_and_went(&printer->screen, printer->view);
}

static void print_call(struct report_printer *printer, const struct call *call, uint32_t other)
{
    struct screen *screen = &printer->screen;
    screen_skip(screen, GAP);
    put_costs(printer, call->costs);
    const struct figure_row *row = &printer->figures->rows.items[other];
    buf_add(&screen->text, row->name);
    if (call->line)
        buf_printf(&screen->text, ", %sat %.*s:%u", call->is_definition ? "defined " : "",
                   SPAN_ARG(call->file), call->line);
    screen_put_within(screen, SIZE_MAX, row->is_mine ? BOLD : PLAIN);
    screen_end_line(screen);
}

static void print_calls_of(struct report_printer *printer, uint32_t id, bool as_callee)
{
    size_t count = 0, colder = 0;
    const struct figure_row *row = &printer->figures->rows.items[id];
    const struct calls *calls = printer->view->calls;
    for (const struct call *call = calls_first(calls, id, as_callee); call;
         call = calls_next(calls, call, as_callee)) {
        if (count++ == 0) {
            buf_add_string(&printer->screen.text, as_callee ? "  called by" : "  calls");
            screen_put(&printer->screen, FAINT);
            screen_end_line(&printer->screen);
        }
        /* The threshold is of the row here, so that a cold function has callers too.  */
        double percent =
            printer->view->threshold *
            figures_percent(printer->figures, CURRENT, row->costs[CURRENT][TOTAL].weight) / 100;
        if (figures_reach(printer->figures, call->costs[CURRENT], call->costs[BASE], percent))
            print_call(printer, call, as_callee ? call->caller : call->callee);
        else
            colder++;
    }
    if (colder) {
        screen_skip(&printer->screen, GAP + SHARE_WIDTH + GAP);
        end_with_count(printer, colder);
    }
}

static void print_calls(struct report_printer *printer)
{
    const struct figures *figures = printer->figures;
    size_t count = 0;
    ARRAY_EACH (id, figures->order) {
        if (!printer->view->chosen[*id])
            continue;
        if (count++)
            screen_end_line(&printer->screen);
        print_titles(printer, label_width(printer, &figures->rows.items[*id]));
        print_row(printer, &figures->rows.items[*id]);
        print_calls_of(printer, *id, true);
        print_calls_of(printer, *id, false);
    }
}

/* COSTS and SELF are those of a node at DEPTH.  */
static void start_node(struct report_printer *printer, const struct cost *costs, struct cost self,
                       uint32_t depth)
{
    struct screen *screen = &printer->screen;
    put_costs(printer, costs);
    if (!figures_compare(printer->figures))
        put_share(printer, self, SHARE_WIDTH, false);
    size_t level = depth - 1, most = screen->width ? MOST_INDENT : MOST_INDENT * 4;
    screen_skip(screen, level % most);
    if (level >= most) {
        buf_printf(&screen->text, "%u: ", depth);
        screen_put(screen, FAINT);
    }
}

static void print_tree(struct report_printer *printer)
{
    const struct call_tree *tree = printer->view->tree;
    if (figures_compare(printer->figures)) {
        put_change_titles(printer);
    } else {
        put_title(printer, figure_titles[TOTAL], SHARE_WIDTH);
        put_title(printer, figure_titles[SELF], SHARE_WIDTH);
    }
    put_title(printer, kind_titles[printer->figures->kind], 0);
    screen_end_line(&printer->screen);
    struct cost cold[SIDE_COUNT] = {0};
    size_t cold_count = 0;
    for (uint32_t id = call_tree_next(tree, 0, false); id;) {
        const struct call_node *node = &tree->nodes.items[id];
        bool is_cold = !figures_reach(printer->figures, node->total[CURRENT], node->total[BASE],
                                      printer->view->threshold);
        if (is_cold) {
            add_costs(&cold[CURRENT], node->total[CURRENT]);
            add_costs(&cold[BASE], node->total[BASE]);
            cold_count++;
        }
        id = call_tree_next(tree, id, is_cold);
        const struct call_node *next = &tree->nodes.items[id];
        if (!is_cold) {
            start_node(printer, node->total, node->self[CURRENT], node->depth);
            put_label(printer, &printer->figures->rows.items[node->row], SIZE_MAX);
            screen_end_line(&printer->screen);
        } else if (!node->next_sibling ||
                   figures_reach(printer->figures, next->total[CURRENT], next->total[BASE],
                                 printer->view->threshold)) {
            start_node(printer, cold, (struct cost){0}, node->depth);
            end_with_count(printer, cold_count);
            cold[CURRENT] = cold[BASE] = (struct cost){0};
            cold_count = 0;
        }
    }
}

void write_report_text(const struct report_view *view, struct writer *out)
{
    const struct figures *figures = view->figures;
    struct report_printer printer = {
        {out, view->width, .color = view->color}, view, .figures = figures};
    struct buf *text = &printer.screen.text;
    add_change(text, figures, figures->total[CURRENT].weight + figures->total[BASE].weight, 0);
    printer.amount_width = text->len > strlen("+0.0 ms") ? text->len : strlen("+0.0 ms");
    text->len = 0;
    print_report_heading(&printer.screen, view);
    (view->chosen ? print_calls : view->tree ? print_tree : print_table)(&printer);
    buf_free(text);
}
