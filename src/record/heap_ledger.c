#include "record/heap_ledger.h"

#include "profile/profile.h"
#include "record/now.h"

/* Each marking reads the header of every block that is followed.  */
enum { MOST_ACCOUNTS = 256, MOST_FOLLOWED = 32768 };

struct account *heap_ledger_open(struct heap_ledger *ledger, uint32_t slot,
                                 const struct account *like)
{
    ARRAY_REACH(ledger->nurseries, slot);
    heap_accounts *own = &ledger->nurseries.items[slot].accounts;
    if (ledger->accounts.count >= MOST_ACCOUNTS && own->count)
        return ARRAY_LAST(*own);
    struct account *account = recording_open_account(like->tid, like->pid);
    account->start = like->start;
    memcpy(account->program, like->program, sizeof account->program);
    memcpy(account->name, like->name, sizeof account->name);
    *ARRAY_PUSH(*own) = account;
    return *ARRAY_PUSH(ledger->accounts) = account;
}

void heap_ledger_count(struct heap_ledger *ledger, uint32_t slot, uint64_t allocated)
{
    ARRAY_REACH(ledger->nurseries, slot);
    ledger->nurseries.items[slot].allocated += allocated;
}

/* Under every event, a sample has the time at which its block was made.  */
void heap_ledger_add(struct live_recording *recording, enum heap_event event,
                     const struct heap_sample *sample)
{
    struct stack_cost cost = {sample->node, event, 1, sample->weight, NULL};
    slices_add(&cost.slices, &recording->slice_length, excess(sample->time, recording->start), 1,
               sample->weight);
    recording_add_cost(recording, sample->account, cost);
    free(cost.slices);
}

/* Light samples are kept by chance, in proportion to their weight, and then weigh more.  */
static void thin_out(struct heap_ledger *ledger)
{
    uint64_t total = 0;
    ARRAY_EACH (old, ledger->old)
        total += old->sample.weight;
    uint64_t lightest = total / (MOST_FOLLOWED / 2);
    size_t kept = 0;
    ARRAY_EACH (old, ledger->old)
        if (random_below(lightest) < old->sample.weight) {
            old->sample.weight += excess(lightest, old->sample.weight);
            ledger->old.items[kept++] = *old;
        }
    ledger->old.count = kept;
}

void heap_ledger_sweep(struct heap_ledger *ledger, const struct ocaml_heap *heap)
{
    int dead_colour = ocaml_dead_colour(heap);
    uint64_t live = 0;
    size_t kept = 0;
    if (ledger->old.count > MOST_FOLLOWED)
        thin_out(ledger);
    ARRAY_EACH (old, ledger->old) {
        enum block_fate fate = ocaml_block_fate(heap, dead_colour, &old->block);
        /* A process that is killed meanwhile has no memory left to read.  */
        if (fate == BLOCK_LOST && ocaml_is_gone(heap))
            fate = old->is_live ? BLOCK_LIVE : BLOCK_UNPROVEN;
        ledger->has_lost_blocks |= fate == BLOCK_LOST;
        old->is_live = fate == BLOCK_LIVE;
        live += old->is_live ? old->sample.weight : 0;
        if (fate == BLOCK_LIVE || fate == BLOCK_UNPROVEN)
            ledger->old.items[kept++] = *old;
    }
    ledger->old.count = kept;
    if (live <= ledger->peak_bytes)
        return;
    ledger->peak_bytes = live;
    ledger->peak.count = 0;
    ARRAY_EACH (old, ledger->old)
        if (old->is_live)
            *ARRAY_PUSH(ledger->peak) = old->sample;
}

static int by_block_address(const void *left, const void *right)
{
    return COMPARE((*(struct old_block *const *)left)->address,
                   (*(struct old_block *const *)right)->address);
}

void heap_ledger_compact(struct heap_ledger *ledger, const struct ocaml_heap *heap, uint64_t state)
{
    ARRAY(struct old_block *) blocks = {0};
    ARRAY_EACH (old, ledger->old)
        *ARRAY_PUSH(blocks) = &old->block;
    ARRAY_SORT(blocks, by_block_address);
    if (blocks.count)
        ocaml_follow_compaction(heap, state, blocks.items, blocks.count);
    ARRAY_FREE(blocks);
}

static uint64_t sampled(const heap_accounts *accounts, enum heap_event event)
{
    uint64_t sum = 0;
    ARRAY_EACH (account, *accounts)
        sum += (*account)->sampled[event];
    return sum;
}

static void scale(const heap_accounts *accounts, enum heap_event event, double factor)
{
    ARRAY_EACH (account, *accounts) {
        (*account)->sampled[event] = 0;
        ARRAY_EACH (cost, (*account)->costs) {
            if (cost->event != event)
                continue;
            cost->weight = 0;
            for (uint32_t i = 0; i < cost->slices->count; i++) {
                uint64_t *weight = &cost->slices->items[i].weight;
                *weight = (uint64_t)((double)*weight * factor);
                cost->weight += *weight;
            }
            (*account)->sampled[event] += cost->weight;
        }
    }
}

/* Where chance gave too many samples, all weigh less.  Too few are never made up for.  */
static double factor_to_fit(const heap_accounts *accounts, enum heap_event event, uint64_t counted)
{
    uint64_t sum = sampled(accounts, event);
    return sum > counted ? (double)counted / (double)sum : 1;
}

/* What rounding has left over goes to the heaviest stack, and any more is [not sampled].  */
static void make_up(const heap_accounts *accounts, struct live_recording *recording,
                    enum heap_event event, uint64_t counted, bool is_from_rounding)
{
    struct heap_sample rest = {accounts->items[0], NO_ID, excess(counted, sampled(accounts, event)),
                               0};
    struct stack_cost *heaviest = NULL;
    ARRAY_EACH (account, *accounts)
        ARRAY_EACH (cost, (*account)->costs)
            if (cost->event == event && (!heaviest || cost->weight > heaviest->weight))
                heaviest = cost;
    if (is_from_rounding && heaviest) {
        heaviest->weight += rest.weight;
        heaviest->slices->items[0].weight += rest.weight;
    } else if (rest.weight) {
        recording_add(recording, rest.account, event,
                      recording_label_node(recording, NO_ID, NOT_SAMPLED_FRAME), 0, rest.weight);
    }
}

static void square(struct heap_ledger *ledger, struct live_recording *recording)
{
    ARRAY_EACH (nursery, ledger->nurseries) {
        if (!nursery->accounts.count)
            continue;
        double factor = factor_to_fit(&nursery->accounts, ALLOC_SPACE, nursery->allocated);
        for (enum heap_event event = 0; event < HEAP_EVENTS; event++)
            scale(&nursery->accounts, event, factor);
        make_up(&nursery->accounts, recording, ALLOC_SPACE, nursery->allocated, factor < 1);
    }
    double factor = factor_to_fit(&ledger->accounts, PROMOTED_SPACE, ledger->promoted);
    scale(&ledger->accounts, PROMOTED_SPACE, factor);
    make_up(&ledger->accounts, recording, PROMOTED_SPACE, ledger->promoted, factor < 1);
}

void heap_ledger_close(struct heap_ledger *ledger, struct live_recording *recording)
{
    ARRAY_EACH (sample, ledger->peak)
        heap_ledger_add(recording, PEAK_SPACE, sample);
    ARRAY_EACH (old, ledger->old)
        if (old->is_live)
            heap_ledger_add(recording, INUSE_SPACE, &old->sample);
    if (ledger->accounts.count)
        square(ledger, recording);
    if (ledger->has_lost_blocks)
        recording_note(recording, "Some blocks of %s could not be followed, and count as freed.",
                       ledger->accounts.items[0]->program);
    ARRAY_EACH (account, ledger->accounts)
        recording_close_account(recording, *account);
    ARRAY_EACH (nursery, ledger->nurseries)
        ARRAY_FREE(nursery->accounts);
    ARRAY_FREE(ledger->nurseries);
    ARRAY_FREE(ledger->accounts);
    ARRAY_FREE(ledger->old);
    ARRAY_FREE(ledger->peak);
}
