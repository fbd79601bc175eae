/* The same callers come back in sample after sample, to the letter.  A memo knows such a line by
   sight and gives what was made of it before, with no search for its end and no parsing.  It is
   bounded, and may forget any line.  All zeros is an empty one.  */
#ifndef MLFILT_FORMATS_FRAME_MEMO_H
#define MLFILT_FORMATS_FRAME_MEMO_H

#include "base/hash.h"
#include "formats/perf_script.h"

/* A line is filed under the end of its address and the start of its symbol.  */
enum { MEMO_KEY_START = 9, MEMO_KEY_END = MEMO_KEY_START + 3 * WORD_BYTES };
enum { MEMO_SLOT_BITS = 16, MEMO_LENGTH_BITS = 12, MEMO_MOST_LENGTH = (1 << MEMO_LENGTH_BITS) - 1 };

/* Its line and then its value follow it.  It is void once the resolver has moved on.  */
struct memo_record {
    const struct known_image *last_program;
    uint32_t revision, value_length;
};

struct frame_memo {
    uint32_t *slots; /* in pairs; each a record's offset in words, above the length of its line */
    struct buf records;
    size_t kept, hits;
    size_t resting; /* for so many more lines */
};

static inline uint32_t *memo_pair(const struct frame_memo *memo, const char *line)
{
    uint64_t words[3];
    memcpy(words, line + MEMO_KEY_START, sizeof words);
    uint64_t hash = hash_mix(0, words[0]) + words[1] * 0xc2b2ae3d27d4eb4fU + words[2];
    return memo->slots + ((hash * 0xd6e8feb86659fd93U) >> (64 - MEMO_SLOT_BITS) & ~(uint64_t)1);
}

/* If the first of *LINES is known, take it and give its *VALUE, which lasts until the next put.  */
static inline bool frame_memo_take(struct frame_memo *memo, const struct resolver *resolver,
                                   struct span *lines, struct span *value)
{
    if (!memo->slots || lines->len < MEMO_KEY_END || lines->ptr[0] != '\t')
        return false;
    const uint32_t *pair = memo_pair(memo, lines->ptr);
    for (int i = 0; i < 2; i++) {
        size_t length = pair[i] & MEMO_MOST_LENGTH;
        const struct memo_record *record =
            (const void *)(memo->records.ptr + (size_t)(pair[i] >> MEMO_LENGTH_BITS) * WORD_BYTES);
        const char *line = (const char *)(record + 1);
        if (length && length <= lines->len && lines->ptr[length - 1] == '\n' &&
            memcmp(line, lines->ptr, length) == 0 && record->revision == resolver->maps.revision &&
            record->last_program == resolver->last_program) {
            memo->hits++;
            *value = (struct span){line + length, record->value_length};
            *lines = (struct span){lines->ptr + length, lines->len - length};
            return true;
        }
    }
    return false;
}

/* Whether to put LINE, with its newline, which has just been read as FRAME and given a symbol.  */
bool frame_memo_wants(struct frame_memo *memo, struct resolver *resolver, struct span line,
                      const struct script_frame *frame);
/* Gives where the caller is to write the value.  */
char *frame_memo_put(struct frame_memo *memo, const struct resolver *resolver, struct span line,
                     size_t value_length);
void frame_memo_free(struct frame_memo *memo);

#endif
