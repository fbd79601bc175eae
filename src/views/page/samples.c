/* Each sample with what analysis/ has decided of it, so that the script need only add.  They are
   packed as script/samples.js reads them, in the order of EACH_SAMPLE.  */
#include "base/json.h"
#include "profile/waits.h"
#include "views/page/page.h"

struct sample_packer {
    struct page *page;
    struct intern runners;    /* a command, tagged with a thread */
    ARRAY(uint32_t) place_at; /* for each current location, plus one; or 0 */
    struct buf numbers;
    size_t count, costs;
};

static uint32_t sampled_place(struct sample_packer *packer, const struct visit *visit)
{
    uint32_t id = profile_sampled(visit->profile, visit->sample);
    ARRAY_REACH(packer->place_at, id);
    if (!packer->place_at.items[id])
        packer->place_at.items[id] =
            page_place_of(packer->page, &visit->profile->locations.items[id]) + 1;
    return packer->place_at.items[id] - 1;
}

static void pack_times(struct sample_packer *packer, const struct slices *slices)
{
    page_pack_number(&packer->numbers, slices ? slices->count : 0);
    for (uint32_t i = 0; slices && i < slices->count; i++, packer->costs++) {
        page_pack_number(&packer->numbers, slices->items[i].slice);
        page_pack_number(&packer->numbers, slices->items[i].weight);
        page_pack_number(&packer->numbers, slices->items[i].count);
    }
}

static void pack_sample(struct sample_packer *packer, const struct visit *visit)
{
    const struct figures *figures = packer->page->figures;
    const struct sample *sample = visit->sample;
    bool is_idle = visit->side == CURRENT && visit->series == packer->page->event_count;
    const uint64_t fields[] = {
        is_idle
            ? figures->series_of.items[profile_find_event(visit->profile, SPAN(WALL_CLOCK_EVENT))] -
                  1
            : visit->series,
        sample->amount.weight,
        sample->amount.count,
        visit->category->rank,
        visit_charged_row(figures, visit),
        visit->side == CURRENT ? sampled_place(packer, visit) : 0,
        figures_compare(figures) ? 0
                                 : intern_add(&packer->runners, sample->thread, sample->command),
        is_idle,
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        page_pack_number(&packer->numbers, fields[i]);
    pack_times(packer, sample->slices);
    packer->count++;
}

static void add_runner(struct json *json, const struct profile *profile, struct span command,
                       uint32_t number)
{
    const struct run_thread *known = profile_find_thread(profile, number);
    struct run_thread thread = known ? *known : (struct run_thread){0};
    command = command.len ? command : SPAN(UNKNOWN_FRAME);
    json_open_item(json);
    json_text(json, "command", command);
    json_text(json, "name", thread.name.len ? thread.name : command);
    json_count(json, "thread", number);
    json_count(json, "start", thread.start);
    json_count(json, "end", thread.end);
    json_close(json, '}');
}

void page_add_samples(struct page *page, struct json *json)
{
    const struct profile *profile = page->figures->profiles[CURRENT];
    struct sample_packer packer = {.page = page};
    EACH_SAMPLE (visit, page->figures)
        pack_sample(&packer, &visit);
    json_open(json, "samples", '{');
    json_count(json, "count", packer.count);
    json_count(json, "costs", packer.costs);
    page_add_packed(json, &packer.numbers);
    json_close(json, '}');
    json_open(json, "runners", '[');
    for (uint32_t id = 0; id < intern_count(&packer.runners); id++)
        add_runner(json, profile, intern_text(&packer.runners, id),
                   intern_tag(&packer.runners, id));
    json_close(json, ']');
    json_count(json, "sliceLength", profile->slice_length);
    json_count(json, "elapsed", profile->run.elapsed);
    intern_free(&packer.runners);
    ARRAY_FREE(packer.place_at);
}
