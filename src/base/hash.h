/* A quick hash of short text, eight bytes at a step.  */
#ifndef MLFILT_BASE_HASH_H
#define MLFILT_BASE_HASH_H

#include "base/span.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_text(uint32_t seed, struct span text)
{
    uint64_t hash = ((uint64_t)seed << 32 | seed) * 0xd6e8feb86659fd93U + text.len;
    uint64_t word = 0;
    if (text.len < sizeof word) {
        for (size_t i = 0; i < text.len; i++)
            word = word << 8 | (unsigned char)text.ptr[i];
    } else {
        for (size_t at = 0; at + sizeof word < text.len; at += sizeof word) {
            memcpy(&word, text.ptr + at, sizeof word);
            hash = hash_mix(hash, word);
        }
        memcpy(&word, span_end(text) - sizeof word, sizeof word);
    }
    return hash_mix(hash_mix(hash, word), 0);
}

#endif
