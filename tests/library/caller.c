/* A user of libmlfilt.so.  `caller FLAGS SYMBOL...` prints each name, after holding the function
   to its contract at every capacity and in several threads at once.  */
#undef NDEBUG
#include "languages/ocaml/mlfilt.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 50, ROOM = 1024, UNTOUCHED = 0x55 };

struct work {
    char **symbols;
    char (*names)[ROOM];
    unsigned flags;
};

static void check_capacities(const char *symbol, const char *name, unsigned flags)
{
    /* What follows the symbol must not be read: it would change the name, or fail under ASan.  */
    size_t length = strlen(symbol), whole = strlen(name);
    char *exact = malloc(length ? length : 1);
    char longer[ROOM];
    assert(exact);
    memcpy(exact, symbol, length);
    snprintf(longer, sizeof longer, "%s__more_1", symbol);
    assert(mlfilt_demangle(exact, length, NULL, 0, flags) == whole);
    for (size_t capacity = 0; capacity <= whole + 2; capacity++) {
        char out[ROOM], expected[ROOM];
        memset(out, UNTOUCHED, sizeof out);
        memset(expected, UNTOUCHED, sizeof expected);
        snprintf(expected, capacity, "%s", name);
        assert(mlfilt_demangle(longer, length, out, capacity, flags) == whole);
        assert(memcmp(out, expected, sizeof out) == 0);
    }
    free(exact);
}

static void *repeat(void *context)
{
    const struct work *work = context;
    char out[ROOM];
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; work->symbols[i]; i++) {
            mlfilt_demangle(work->symbols[i], strlen(work->symbols[i]), out, ROOM, work->flags);
            assert(strcmp(out, work->names[i]) == 0);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct work work = {argv + 2, calloc((size_t)argc, ROOM), (unsigned)strtoul(argv[1], NULL, 0)};
    assert(work.names);
    assert(mlfilt_demangle(NULL, 0, NULL, 0, work.flags) == 0);
    for (size_t i = 0; work.symbols[i]; i++) {
        const char *symbol = work.symbols[i];
        mlfilt_demangle(symbol, strlen(symbol), work.names[i], ROOM, work.flags);
        check_capacities(symbol, work.names[i], work.flags);
        puts(work.names[i]);
    }
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, repeat, &work) == 0);
    for (size_t i = 0; i < THREADS; i++)
        assert(pthread_join(threads[i], NULL) == 0);
    free(work.names);
    return EXIT_SUCCESS;
}
