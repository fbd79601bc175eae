/* The heap samples of one process, and the blocks that they stand for.  Threads share a heap and
   the runtime's counts, so samples are squared with those when the process ends.  All
   zeros is an empty one.  */
#ifndef MLFILT_RECORD_HEAP_LEDGER_H
#define MLFILT_RECORD_HEAP_LEDGER_H

#include "heap/ocaml_heap.h"
#include "record/recording.h"

enum heap_event { ALLOC_SPACE, PROMOTED_SPACE, PEAK_SPACE, INUSE_SPACE, HEAP_EVENTS };

struct heap_sample {
    struct account *account;
    uint32_t node;
    uint64_t weight, time;
};

struct old_sample {
    struct heap_sample sample;
    struct old_block block;
    bool is_live; /* as the last marking proved */
};

typedef ARRAY(struct account *) heap_accounts;

/* A domain that stands still for a sample lets another end its round, which favours the sampled
   bytes.  So each nursery is squared with its own count.  */
struct nursery_ledger {
    heap_accounts accounts;
    uint64_t allocated;
};

struct heap_ledger {
    heap_accounts accounts;                 /* ours, beside the threads' own */
    ARRAY(struct nursery_ledger) nurseries; /* by slot */
    uint64_t promoted;                      /* any domain may promote a block, and then counts it */
    ARRAY(struct old_sample) old;
    ARRAY(struct heap_sample) peak;
    uint64_t peak_bytes;
    bool has_lost_blocks;
};

/* An account for the thread that has LIKE.  Past a bound, a nursery's threads share one.  */
struct account *heap_ledger_open(struct heap_ledger *ledger, uint32_t slot,
                                 const struct account *like);
void heap_ledger_count(struct heap_ledger *ledger, uint32_t slot, uint64_t allocated);
void heap_ledger_add(struct live_recording *recording, enum heap_event event,
                     const struct heap_sample *sample);
/* Marking has ended: drop the dead, and see whether this is the peak.  */
void heap_ledger_sweep(struct heap_ledger *ledger, const struct ocaml_heap *heap);
void heap_ledger_compact(struct heap_ledger *ledger, const struct ocaml_heap *heap, uint64_t state);
/* Hand everything to the recording, and free the ledger.  */
void heap_ledger_close(struct heap_ledger *ledger, struct live_recording *recording);

#endif
