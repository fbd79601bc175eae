#include "analysis/noise.h"

unsigned noise_errors(const struct figures *figures)
{
    return event_counts_samples(figures_event(figures)) ? 2 : 0;
}

/* A count of N samples varies by its square root.  */
static double variance(struct amount amount)
{
    return amount.count ? (double)amount.weight * (double)amount.weight / (double)amount.count : 0;
}

enum change change_of(const struct figures *figures, const struct amount *sums)
{
    struct amount base = sums_base(figures, sums);
    double size = (double)change_size(figures, sums), errors = noise_errors(figures);
    if (size * size <= errors * errors * (variance(*sums) + variance(base)))
        return CHANGE_NOISE;
    return sums->weight > base.weight ? CHANGE_MORE : CHANGE_LESS;
}
