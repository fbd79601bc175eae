/* Finds the code that makes each function's closure.  Without flambda nothing that defines a
   function is ever inlined, so that code is of the function around the definition.  It knows the
   instructions of x86-64 and arm64.  */
#include "mapmaker/ocaml/steps.h"

#include "mapmaker/instructions.h"

enum { WORD = 8, CLOSURE_TAG = 247, HEADER_SIZE_SHIFT = 10 };

struct closure_search {
    struct program *program;
    struct ocaml_function *first, *end; /* those of the unit */
    struct ocaml_function *maker;
};

static int compare_with_function(const void *key, const void *item)
{
    const struct ocaml_function *function = item;
    return COMPARE(*(const uint64_t *)key, function->symbol->address);
}

static bool note_code_pointer(const struct closure_search *search, uint64_t pointer, uint64_t at)
{
    if (pointer < search->first->symbol->address || pointer > search->end[-1].symbol->address)
        return false;
    struct ocaml_function *made =
        bsearch(&pointer, search->first, (size_t)(search->end - search->first), sizeof *made,
                compare_with_function);
    if (made && !made->made_at && made != search->maker) {
        made->maker = search->maker;
        made->made_at = at;
    } else if (made && made->maker != search->maker && made != search->maker) {
        made->maker = NULL;
    }
    return true;
}

/* A function with no free variables has a static closure, which it shares with the others of
   its "let rec".  Any other has its address stored in a new one.  */
static void note_address(const struct closure_search *search, uint64_t address, uint64_t at)
{
    struct binary *binary = search->program->binary;
    if (note_code_pointer(search, address, at))
        return;
    struct span block = binary_bytes_at(binary, address - WORD);
    if (span_at(block, 0) != CLOSURE_TAG)
        return;
    uint64_t size = binary_pointer_at(binary, address - WORD) >> HEADER_SIZE_SHIFT;
    for (uint64_t i = 0; size < block.len / WORD && i < size; i++)
        note_code_pointer(search, binary_pointer_at(binary, address + i * WORD), at);
}

/* False if its code cannot be read.  */
static bool search_maker(struct closure_search *search, struct ocaml_function *maker)
{
    struct code_scan scan =
        code_scan_of(search->program->binary, maker->symbol->address, maker->size);
    bool is_readable = scan.rest.len > 0;
    search->maker = maker;
    for (uint64_t address; code_next_address(&scan, &address);)
        note_address(search, address, scan.found_at);
    return is_readable;
}

void find_makers(struct program *program, const struct ocaml_function *function)
{
    struct ocaml_function *all = program->functions.items, *own = &all[function - all];
    if (program->is_flambda || own->is_searched)
        return;
    struct closure_search search = {program, own, own, NULL};
    while (search.first > all && search.first[-1].unit == own->unit)
        search.first--;
    while (search.end < all + program->functions.count && search.end->unit == own->unit)
        search.end++;
    for (struct ocaml_function *maker = search.first; maker < search.end; maker++) {
        maker->is_searched = true;
        search_maker(&search, maker);
    }
}

bool is_not_maker(struct program *program, struct ocaml_function *maker,
                  struct ocaml_function *function)
{
    struct closure_search search = {program, function, function + 1, NULL};
    return search_maker(&search, maker) && function->maker != maker;
}

/* Its closure is made for caml_runstack, so no OCaml function is called in between.  */
bool is_part_of_effect_match(struct program *program, const struct ocaml_function *function)
{
    if (!program->run_stack)
        return false;
    find_makers(program, function);
    const struct ocaml_function *maker = function->maker;
    if (!maker)
        return false;
    struct code_scan scan = code_scan_of(program->binary, function->made_at,
                                         maker->symbol->address + maker->size - function->made_at);
    for (uint64_t target; code_next_call(&scan, &target);) {
        if (target == program->run_stack)
            return true;
        if (bsearch(&target, program->functions.items, program->functions.count, sizeof *function,
                    compare_with_function))
            break;
    }
    return false;
}

bool makes_objects(const struct program *program, const struct ocaml_function *function)
{
    struct code_scan scan =
        code_scan_of(program->binary, function->symbol->address, function->size);
    for (uint64_t target; code_next_call(&scan, &target);) {
        const struct ocaml_function *callee =
            bsearch(&target, program->functions.items, program->functions.count, sizeof *callee,
                    compare_with_function);
        if (callee && callee->unit != function->unit &&
            span_is(function_unit(program, callee), "CamlinternalOO"))
            return true;
    }
    return false;
}
