/* Reads the frametables of all of a program's units, in the layout that they turn out to have.  */
#include "mapmaker/ocaml/steps.h"

#include "base/sort.h"

typedef ARRAY(uint64_t) unit_tables;

/* Reading a pointer that the linker left to the loader sets all of those.  */
static void list_tables(struct binary *binary, unit_tables *tables)
{
    ARRAY_EACH (symbol, binary->symbols) {
        struct span unit = symbol->name;
        if (symbol->is_code || !drop_unit_word(&unit, "frametable") || is_runtime_unit(unit))
            continue;
        struct span count = span_head(binary_bytes_at(binary, symbol->address), sizeof(uint32_t));
        if (!span_equal(count, SPAN("\0\0\0\0")))
            binary_pointer_at(binary, symbol->address + sizeof(uint64_t));
        *ARRAY_PUSH(*tables) = symbol->address;
    }
}

/* False if the layout must be a newer one.  */
static bool read_frametables(struct program *program, const unit_tables *tables,
                             enum frame_layout layout)
{
    struct binary *binary = program->binary;
    size_t named = 0, unknown = 0;
    program->sites.count = program->inlined.count = 0;
    /* Most sites have a row too.  */
    ARRAY_RESERVE(program->sites, program->lines.rows.count);
    ARRAY_EACH (table, *tables) {
        size_t before = program->sites.count;
        enum frametable_result result =
            binary->is_64_bit && !binary->is_big_endian
                ? frametable_read(binary_bytes_at(binary, *table), layout, &program->sites,
                                  &program->inlined)
                : FRAMETABLE_UNKNOWN;
        if (result == FRAMETABLE_IS_NEWER)
            return false;
        named += program->sites.count > before;
        unknown += result != FRAMETABLE_READ;
    }
    /* Then they are of another compiler, and the rest passed by chance.  */
    if (unknown > named)
        program->sites.count = 0;
    program->has_unknown_frametable = unknown > 0;
    return true;
}

/* The standard library always has items that prove the layout of 5.2, but a plugin may have none.
   Read as the older layout, an item of 5.2 that lies on one line ends at column 0 or 512.  */
static bool ends_are_absurd(const struct program *program)
{
    size_t absurd = 0;
    ARRAY_EACH (site, program->sites)
        absurd += site->end.column % 512 == 0 || site->end.column < site->start.column;
    return absurd * 8 > program->sites.count;
}

/* OxCaml's symbols for code end in "_code", or are structured.  */
static bool is_from_oxcaml(const struct ocaml_function *function)
{
    struct span name = function->symbol->name;
    return span_starts(name, "_Caml") || span_ends(name, "_code");
}

static void join_pieces(struct program *program, struct span *text)
{
    enum { PIECE = 80 };
    if (span_at(*text, PIECE) != 0)
        return;
    program->scratch.len = 0;
    for (struct span rest = *text; rest.len;)
        buf_add(&program->scratch, span_take_field(&rest, '\0'));
    *text = intern_keep(&program->joined, buf_span(&program->scratch));
}

static void join_strings(struct program *program, frame_sites *sites)
{
    ARRAY_EACH (site, *sites) {
        join_pieces(program, &site->scope);
        join_pieces(program, &site->file);
    }
}

static uint64_t address_of(const void *site)
{
    return ((const struct frame_site *)site)->return_address;
}

static int compare_at_one_address(const void *left, const void *right)
{
    const struct frame_site *a = left, *b = right;
    int order = position_compare(a->start, b->start);
    return order ? order : span_compare(a->scope, b->scope);
}

void find_sites(struct program *program, struct binary *binary)
{
    ARRAY_EACH (function, program->functions)
        if ((program->is_oxcaml = is_from_oxcaml(function)))
            return;
    unit_tables tables = {0};
    list_tables(binary, &tables);
    if (!read_frametables(program, &tables, LAYOUT_4_11) || ends_are_absurd(program))
        read_frametables(program, &tables, LAYOUT_5_2);
    ARRAY_FREE(tables);
    join_strings(program, &program->sites);
    join_strings(program, &program->inlined);
    ARRAY_SORT_BY_KEY(program->sites, address_of, compare_at_one_address);
}
