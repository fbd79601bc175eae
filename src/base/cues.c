#include "base/cues.h"

#include <assert.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

static struct halves halves_of(const char *bytes)
{
    struct halves halves = {bytes ? 0 : 0xffff, bytes ? 0 : 0xffff};
    for (; bytes && *bytes; bytes++) {
        halves.low |= 1U << (unsigned char)*bytes % 16;
        halves.high |= 1U << (unsigned char)*bytes / 16;
    }
    return halves;
}

/* Roughly how often a byte of text is let through: blanks and small letters are the commonest.  */
static uint64_t frequency(struct halves halves)
{
    enum { PRINTABLE = 0xfc, SMALL_LETTERS = 0xc0, BLANK_HIGH = 1 << 2, BLANK_LOW = 1 };
    int rows = __builtin_popcount(halves.high & PRINTABLE) +
               7 * __builtin_popcount(halves.high & SMALL_LETTERS);
    bool has_blank = (halves.high & BLANK_HIGH) && (halves.low & BLANK_LOW);
    return (uint64_t)(halves.low != 0) +
           (uint64_t)(rows * __builtin_popcount(halves.low) + 60 * has_blank);
}

static struct halves either(struct halves a, struct halves b)
{
    return (struct halves){a.low | b.low, a.high | b.high};
}

/* The cues of a bucket share a bit in the vector search, which then passes any mix of them.  CUE
   joins the bucket where that lets the least more through.  Dealing cues out in turn
   makes the filter take half as long again on prose.  */
static unsigned join_bucket(struct cues *cues, const struct cue *cue)
{
    struct halves own[CUE_LENGTH];
    for (size_t position = 0; position < CUE_LENGTH; position++)
        own[position] = halves_of(cue->bytes[position]);
    unsigned best = 0;
    uint64_t least = UINT64_MAX;
    for (unsigned bucket = 0; bucket < CUE_BUCKETS; bucket++) {
        uint64_t before = 1, after = 1;
        for (size_t position = 0; position < CUE_LENGTH; position++) {
            before *= frequency(cues->buckets[bucket][position]);
            after *= frequency(either(cues->buckets[bucket][position], own[position]));
        }
        if (after - before < least) {
            least = after - before;
            best = bucket;
        }
    }
    for (size_t position = 0; position < CUE_LENGTH; position++)
        cues->buckets[best][position] = either(cues->buckets[best][position], own[position]);
    return best;
}

static void allow(struct cues *cues, unsigned bucket, size_t position, unsigned byte)
{
    cues->allowed[position][byte] |= UINT64_C(1) << cues->count;
    cues->low[position][byte % 16] |= (uint8_t)(1U << bucket);
    cues->high[position][byte / 16] |= (uint8_t)(1U << bucket);
}

void cues_add(struct cues *cues, const struct cue *list)
{
    for (const struct cue *cue = list; cue && cue->bytes[0]; cue++, cues->count++) {
        assert(cues->count < MOST_CUES);
        unsigned bucket = join_bucket(cues, cue);
        for (size_t position = 0; position < CUE_LENGTH; position++) {
            const char *bytes = cue->bytes[position];
            for (unsigned byte = 0; !bytes && byte < 256; byte++)
                allow(cues, bucket, position, byte);
            for (; bytes && *bytes; bytes++)
                allow(cues, bucket, position, (unsigned char)*bytes);
        }
    }
#ifdef __x86_64__
    cues->vectorised = __builtin_cpu_supports("avx2");
#endif
}

static inline bool is_cue(const struct cues *cues, const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    return cues->allowed[0][bytes[0]] & cues->allowed[1][bytes[1]] & cues->allowed[2][bytes[2]] &
           cues->allowed[3][bytes[3]];
}

size_t cues_find_portable(const struct cues *cues, struct span text)
{
    size_t at = 0;
    for (; at + CUE_LENGTH <= text.len; at++)
        if (is_cue(cues, text.ptr + at))
            return at;
    for (; at < text.len; at++) {
        char padded[CUE_LENGTH] = {0};
        memcpy(padded, text.ptr + at, text.len - at);
        if (is_cue(cues, padded))
            return at;
    }
    return text.len;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

/* For each of 32 bytes, the buckets that allow it at POSITION.  */
AVX2 static inline __m256i buckets_at(const struct cues *cues, const char *text, size_t position)
{
    __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i bytes = _mm256_loadu_si256((const void *)(text + position));
    __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)cues->low[position]));
    __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)cues->high[position]));
    return _mm256_shuffle_epi8(low, bytes & nibble) &
           _mm256_shuffle_epi8(high, _mm256_srli_epi16(bytes, 4) & nibble);
}

/* Without this, the filter takes 70% longer on text that has no symbols.  */
AVX2 static size_t find_vectorised(const struct cues *cues, struct span text)
{
    size_t at = 0;
    for (; at + sizeof(__m256i) + CUE_LENGTH <= text.len; at += sizeof(__m256i)) {
        const char *block = text.ptr + at;
        __m256i buckets = buckets_at(cues, block, 0) & buckets_at(cues, block, 1) &
                          buckets_at(cues, block, 2) & buckets_at(cues, block, 3);
        uint32_t candidates =
            ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256()));
        for (; candidates; candidates &= candidates - 1)
            if (is_cue(cues, block + __builtin_ctz(candidates)))
                return at + (size_t)__builtin_ctz(candidates);
    }
    return at + cues_find_portable(cues, span_from(text, at));
}
#endif

size_t cues_find(const struct cues *cues, struct span text)
{
#ifdef __x86_64__
    if (cues->vectorised)
        return find_vectorised(cues, text);
#endif
    return cues_find_portable(cues, text);
}

struct span cues_skip_lines(const struct cues *cues, struct span *lines)
{
    size_t cue = cues_find(cues, *lines);
    struct span plain = span_head(*lines, cue);
    if (cue < lines->len) {
        const char *newline = span_find_last(plain, '\n');
        plain.len = newline ? (size_t)(newline + 1 - plain.ptr) : 0;
    }
    *lines = span_from(*lines, plain.len);
    return plain;
}
