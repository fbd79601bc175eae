#include "pprof/shorten.h"

struct location_seen {
    uint32_t stack_number; /* the other fields are of that stack */
    uint32_t place;        /* its last in the result, unless that has been cut back since */
    uint32_t callee;       /* its last, which saves a search in a regular recursion */
};

static bool is_new_call(struct intern *calls, uint32_t caller, uint32_t callee)
{
    uint32_t known = intern_count(calls);
    return intern_add(calls, caller, BYTES_OF(callee)) == known;
}

void shorten(struct shortener *shortener, const uint32_t *locations, size_t depth)
{
    struct intern calls = {0};
    size_t last_new_call = 0;
    shortener->stack.count = 0;
    shortener->stack_number++;
    for (size_t i = 0; i < depth; i++) {
        uint32_t id = locations[i], callee = i ? locations[i - 1] : NO_ID;
        ARRAY_REACH(shortener->seen, id);
        struct location_seen *seen = &shortener->seen.items[id];
        bool is_repeat = seen->stack_number == shortener->stack_number;
        if (!(is_repeat && seen->callee == callee) && is_new_call(&calls, id, callee))
            last_new_call = shortener->stack.count;
        else if (seen->place >= last_new_call && seen->place < shortener->stack.count &&
                 shortener->stack.items[seen->place] == id)
            shortener->stack.count = seen->place;
        *seen = (struct location_seen){shortener->stack_number, (uint32_t)shortener->stack.count,
                                       callee};
        *ARRAY_PUSH(shortener->stack) = id;
    }
    intern_free(&calls);
}

void shortener_free(struct shortener *shortener)
{
    ARRAY_FREE(shortener->stack);
    ARRAY_FREE(shortener->seen);
}
