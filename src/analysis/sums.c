#include "analysis/figures.h"

#include <libiberty.h>
#include <objalloc.h>

/* Equal shares may differ in their last bits, by the order in which they were added.  */
static const double ROUNDING = 1e-9;

void *figures_allocate(const struct figures *figures, size_t size)
{
    void *memory = figures->pool ? _objalloc_alloc(figures->pool, size) : NULL;
    if (!memory)
        xmalloc_failed(size);
    return memset(memory, 0, size);
}

struct amount *sums_new(const struct figures *figures)
{
    return figures_allocate(figures, series_count(figures) * sizeof(struct amount));
}

void sums_add(const struct figures *figures, struct amount *sums, const struct amount *more)
{
    for (size_t i = 0; i < series_count(figures); i++)
        amount_add(&sums[i], &more[i]);
}

int sums_compare(const struct amount *a, const struct amount *b)
{
    int order =
        COMPARE((int64_t)(b->percent / ROUNDING + 0.5), (int64_t)(a->percent / ROUNDING + 0.5));
    return order ? order : COMPARE(b->count, a->count);
}

bool sums_reach(const struct figures *figures, const struct amount *sums, double percent)
{
    for (size_t i = 0; i < figures->events.count; i++)
        if ((sums[i].count || sums[i].weight) && sums[i].percent + ROUNDING >= percent)
            return true;
    return false;
}

static double share(uint64_t weight, uint64_t total)
{
    return weight ? 100 * (double)weight / (double)total : 0;
}

bool either_side_reaches(const struct figures *figures, const struct amount *sums, double percent)
{
    uint64_t base = sums_base(figures, sums).weight;
    return (sums->weight && figures_percent(figures, sums->weight) >= percent) ||
           (base && share(base, sums_base(figures, figures->total).weight) >= percent);
}

double figures_percent(const struct figures *figures, uint64_t weight)
{
    return share(weight, figures->total->weight);
}

void row_add(const struct figures *figures, struct figure_row *sum, const struct figure_row *row)
{
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++) {
        if (!sum->sums[figure])
            sum->sums[figure] = sums_new(figures);
        if (figure != TOTAL)
            sums_add(figures, sum->sums[figure], row->sums[figure]);
    }
    for (const struct spending *spending = row->spendings; spending; spending = spending->next) {
        struct spending *copy = figures_allocate(figures, sizeof *copy);
        *copy =
            (struct spending){spending->category, spending->weight, spending->mine, sum->spendings};
        sum->spendings = copy;
    }
}
