#include "support.h"

#include "analysis/programs.h"
#include "base/limits.h"
#include "views/source/writers.h"
#include "views/table/view.h"

#include <fcntl.h>
#include <libiberty.h>

struct writer null_writer(void)
{
    static int fd;
    if (!fd)
        fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return (struct writer){.fd = fd, .name = "output"};
}

static unsigned take_choice(size_t *choice, unsigned count)
{
    unsigned taken = (unsigned)(*choice % count);
    *choice /= count;
    return taken;
}

static void write_report(const struct figures *figures, size_t choice, struct writer *out)
{
    static figures_writer *const writers[] = {write_figures_text, write_figures_json,
                                              write_figures_csv};
    enum { TABLE, CALLS, TREE, VIEW_COUNT } kind = take_choice(&choice, VIEW_COUNT);
    if (rows_are_runners(figures->kind))
        kind = TABLE;
    bool *chosen = xmalloc(figures->rows.count + 1);
    memset(chosen, true, figures->rows.count);
    struct calls calls = kind == CALLS ? calls_find(figures, chosen) : (struct calls){0};
    struct table_view view = {figures, kind == CALLS ? chosen : NULL, &calls,
                              kind == TREE ? call_tree_make(figures) : NULL, .threshold = 0.5};
    figures_writer *write = writers[take_choice(&choice, COUNT_OF(writers))];
    view.width = take_choice(&choice, 100);
    write(&view, out);
    calls_free(&calls);
    free(chosen);
}

static void write_annotation(const struct figures *figures, size_t choice, struct writer *out)
{
    static annotation_writer *const writers[] = {
        write_source, write_quickfix, write_annotation_json, write_html, write_callgrind};
    struct annotation annotation = {.figures = figures};
    struct finder finder = {0};
    annotation_make(&annotation, &finder);
    writers[choice % COUNT_OF(writers)](&annotation, &(struct source_view){.context = 1}, out);
    annotation_free(&annotation);
    finder_free(&finder);
}

void write_some_view(struct profile *profile, uint32_t event, size_t choice)
{
    struct selection mine = {0};
    for (uint32_t id = 0; id < profile->functions->list.count; id += 2)
        selection_add(&mine, CURRENT, id);
    bool annotates = take_choice(&choice, 2), compares = take_choice(&choice, 2);
    struct figures figures = {.profiles = {profile, compares ? profile : NULL},
                              .main_events = {event, event},
                              .mine = &mine,
                              .mine_rule = SPAN("some"),
                              .sort = BEST_FIGURE};
    enum row_kind kind = take_choice(&choice, THREAD_ROWS + 1);
    figures_add_event(&figures, event);
    if (!annotates)
        figures.kind = kind;
    else if (rows_are_runners(kind) && !compares)
        add_runner_events(&figures, profile, kind);
    else
        for (uint32_t id = 0; id < profile->events.count && id < LIMIT_EVENTS; id++)
            if (id != event)
                figures_add_event(&figures, id);
    figures_make(&figures);
    struct writer out = null_writer();
    (annotates ? write_annotation : write_report)(&figures, choice, &out);
    buf_free(&out.buf);
    figures_free(&figures);
    selection_free(&mine);
}
