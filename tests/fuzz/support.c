#include "support.h"

#include "analysis/steps.h"
#include "views/source/writers.h"
#include "views/table/write.h"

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
    static report_writer *const writers[] = {write_report_text, write_report_json,
                                             write_report_csv};
    enum { TABLE, CALLS, TREE, VIEW_COUNT } kind = take_choice(&choice, VIEW_COUNT);
    bool *chosen = xmalloc(figures->rows.count + 1);
    memset(chosen, true, figures->rows.count);
    struct calls calls = kind == CALLS ? calls_find(figures, chosen) : (struct calls){0};
    struct call_tree tree = kind == TREE ? call_tree_make(figures) : (struct call_tree){0};
    struct report_view view = {figures,
                               SPAN("some"),
                               kind == CALLS ? chosen : NULL,
                               &calls,
                               kind == TREE ? &tree : NULL,
                               .threshold = 0.5};
    report_writer *write = writers[take_choice(&choice, COUNT_OF(writers))];
    view.width = take_choice(&choice, 100);
    write(&view, out);
    calls_free(&calls);
    ARRAY_FREE(tree.nodes);
    free(chosen);
}

static void write_annotation(const struct figures *figures, size_t choice, struct writer *out)
{
    static annotation_writer *const writers[] = {
        write_source, write_quickfix, write_annotation_json, write_html, write_callgrind};
    struct annotation annotation = {.figures = figures, .mine_rule = SPAN("some")};
    struct finder finder = {0};
    collect_samples(&annotation);
    place_samples(&annotation, &finder);
    mark_lines(&annotation);
    writers[choice % COUNT_OF(writers)](&annotation, &(struct view){.context = 1}, out);
    annotation_free(&annotation);
    finder_free(&finder);
}

void write_some_view(struct profile *profile, uint32_t event, size_t choice)
{
    struct selection mine = {0};
    for (uint32_t id = 0; id < profile->functions->list.count; id += 2)
        selection_add(&mine, CURRENT, id);
    bool annotates = take_choice(&choice, 2), compares = take_choice(&choice, 2);
    struct figures figures = {
        {profile, compares ? profile : NULL}, {event, event}, &mine, .sort = BEST_FIGURE};
    if (!annotates)
        figures.kind = take_choice(&choice, CATEGORY_ROWS + 1);
    figures_make(&figures);
    struct writer out = null_writer();
    (annotates ? write_annotation : write_report)(&figures, choice, &out);
    buf_free(&out.buf);
    figures_free(&figures);
    selection_free(&mine);
}
