/* A quick hash of short text.  It takes 32 bytes as four words, which overlap in shorter text:
   the lengths of symbols vary, so a branch on each would be mispredicted.  */
#ifndef MLFILT_BASE_HASH_H
#define MLFILT_BASE_HASH_H

#include "base/span.h"

enum { WORD_BYTES = sizeof(uint64_t), HASH_STEP = 4 * WORD_BYTES };

/* The word at AT, or the last one.  TEXT has a word or more.  */
static inline uint64_t text_word(struct span text, size_t at)
{
    uint64_t word;
    size_t last = text.len - WORD_BYTES;
    memcpy(&word, text.ptr + (at < last ? at : last), sizeof word);
    return word;
}

/* Every byte of a TEXT shorter than a word.  */
static inline uint64_t short_text_word(struct span text)
{
    uint32_t halves[2] = {0};
    if (text.len >= sizeof *halves) {
        memcpy(&halves[0], text.ptr, sizeof *halves);
        memcpy(&halves[1], span_end(text) - sizeof *halves, sizeof *halves);
    } else {
        for (size_t i = 0; i < text.len; i++)
            halves[0] = halves[0] << 8 | (unsigned char)text.ptr[i];
    }
    return (uint64_t)halves[0] << 32 | halves[1];
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_text(uint32_t seed, struct span text)
{
    uint64_t one = ((uint64_t)seed << 32 | text.len) * 0xd6e8feb86659fd93U, other = ~one >> 7;
    if (text.len < WORD_BYTES)
        return hash_mix(hash_mix(one, short_text_word(text)), 0);
    for (size_t at = 0; at < text.len; at += HASH_STEP) {
        one = hash_mix(hash_mix(one, text_word(text, at)), text_word(text, at + 16));
        other = hash_mix(hash_mix(other, text_word(text, at + 8)), text_word(text, at + 24));
    }
    return hash_mix(one, other * 0xd6e8feb86659fd93U);
}

#endif
