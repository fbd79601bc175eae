/* Holds the vectorised search equal to the portable one, on seeded text.  Prints how many
   searches found a cue, or "portable" on a processor that has no other.  */
#include "formats/table.h"

#include <stdio.h>
#include <stdlib.h>

enum { TEXTS = 20000, LONGEST = 200 };

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* Any bytes, with cues and near misses among them.  */
static void fill(char *text, size_t length, uint64_t *state)
{
    static const char *const pieces[] = {"_1",   "_Z",   "[.] ", "caml", "ymbo", ".ent", "own]",
                                         "e_be", "dso:", "rfTo", "/cal", "<bin", "</mo", "% ti",
                                         "ks t", " cur", "ly o", "cam",  "[.]",  "_"};
    for (size_t at = 0; at < length; at++)
        text[at] = (char)next_random(state);
    for (uint32_t count = next_random(state) % 4; count > 0; count--) {
        const char *piece = pieces[next_random(state) % COUNT_OF(pieces)];
        for (size_t at = next_random(state) % length; *piece && at < length; at++)
            text[at] = *piece++;
    }
}

int main(void)
{
    struct cues cues = {0};
    languages_add_cues(&cues);
    formats_add_cues(&cues, false);
    if (!cues.vectorised)
        return puts("portable") < 0;
    uint64_t state = 1;
    size_t found = 0;
    for (size_t i = 0; i < TEXTS; i++) {
        /* Of its exact size, so that a sanitizer sees any read past the end.  */
        size_t length = 1 + next_random(&state) % LONGEST;
        char *text = malloc(length);
        if (!text)
            return EXIT_FAILURE;
        fill(text, length, &state);
        size_t vectorised = cues_find(&cues, (struct span){text, length});
        size_t portable = cues_find_portable(&cues, (struct span){text, length});
        free(text);
        if (vectorised != portable) {
            fprintf(stderr, "text %zu: %zu, but portably %zu\n", i, vectorised, portable);
            return EXIT_FAILURE;
        }
        found += portable < length;
    }
    return printf("%zu\n", found) < 0;
}
