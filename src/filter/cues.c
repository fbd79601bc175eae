#include "filter/cues.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ANY NULL

/* The bytes allowed at each position.  ANY comes only last, so that a cue lies within a line.
   Cues of one bucket share a bit in the vector search: put those together that have ANY in the
   same places, or the bucket matches too much.  */
static const struct {
    unsigned bucket;
    const char *bytes[CUE_LENGTH];
} patterns[] = {
    {0, {"_", "0123456789", ANY, ANY}}, /* labels and stamps */
    {1, {"_", "ZRDCG", ANY, ANY}},      /* C++, Rust, D, OxCaml, global constructors */
    {2, {"[", ".kguH", "]", " "}},      /* perf's rows */
    {3, {"c", "a", "m", "l"}},
    {3, {"y", "m", "b", "o"}}, /* "Symbol", "symbol name", "<symboldata" */
    {4, {".", "e", "n", "t"}}, /* perf's "Unit.entry" */
    {4, {"o", "w", "n", "]"}}, /* "[unknown]" */
    {5, {"e", "_", "b", "e"}}, /* perf's "Unit.code_begin" */
    {5, {"d", "s", "o", ":"}},
    {4, {" ", "S", "e", "l"}},       /* perf's "Self" */
    {5, {"r", "h", "e", "a"}},       /* and "Overhead" */
    {5, {"r", "f", "T", "o"}},       /* "PerfTop" */
    {6, {"/", "c", "a", "l"}},       /* gprof's "ms/call" and the XML's "</callers>" */
    {6, {"<", "bmc", "ioa", "ndl"}}, /* "<binary", "<module", "<callers" */
    {6, {"<", "/", "m", "o"}},
    {7, {"%", " ", "t", "i"}}, /* gprof's "% time" */
    {7, {"k", "s", " ", "t"}}, /* mlprof's "ticks total" */
    {7, {" ", "c", "u", "r"}}, /* mlprof's heading */
    {7, {"l", "y", " ", "o"}}, /* perf annotate's "Disassembly of" */
};

static void allow(struct cues *cues, size_t cue, size_t position, unsigned byte)
{
    uint8_t bucket = (uint8_t)(1U << patterns[cue].bucket);
    cues->allowed[position][byte] |= 1U << cue;
    cues->low[position][byte % 16] |= bucket;
    cues->high[position][byte / 16] |= bucket;
}

void cues_init(struct cues *cues)
{
    *cues = (struct cues){0};
    for (size_t cue = 0; cue < COUNT_OF(patterns); cue++) {
        for (size_t position = 0; position < CUE_LENGTH; position++) {
            const char *bytes = patterns[cue].bytes[position];
            for (unsigned byte = 0; !bytes && byte < 256; byte++)
                allow(cues, cue, position, byte);
            for (; bytes && *bytes; bytes++)
                allow(cues, cue, position, (unsigned char)*bytes);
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
