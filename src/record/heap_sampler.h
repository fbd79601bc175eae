/* Samples allocation.  Each runtime allocates by moving a pointer through a nursery.  A watchpoint
   on a word ahead of that pointer stops the code that allocates the word, which makes a sample by
   bytes.  Blocks that go round the nursery, and the collector's steps, are seen by gates.h.  */
#ifndef MLFILT_RECORD_HEAP_SAMPLER_H
#define MLFILT_RECORD_HEAP_SAMPLER_H

#include "record/errand.h"

/* Two samples never fall in one young block.  */
enum { SHORTEST_HEAP_PERIOD = 4096 };

/* All zeros at first.  */
struct thread_heap {
    struct heap_process *process; /* NULL unless it runs an ML program that can be sampled */
    struct nursery *nursery;
    struct account *account; /* in the ledger */
    bool is_older_than_gates, is_greeted, awaits_loader, awaits_resizing;
    uint64_t sampled_in; /* the nursery's round, for a watchpoint that stands */
};

/* PERIOD is the mean bytes between samples, or 0 for as few as keep the cost low.  Reports a
   failure.  */
bool heap_sampler_prepare(struct tracer *tracer, uint64_t period);
void heap_sampler_free(struct tracer *tracer);

#endif
