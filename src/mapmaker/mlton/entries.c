/* Writes a map's header, and an entry for each of a program's code symbols.  */
#include "mapmaker/mlton/steps.h"

#include "languages/mlton/labels.h"
#include "mapmaker/mlton/rows.h"

enum { MOST_NAMES_OF_A_CHUNK = 24 };

/* The labels at one address.  */
struct label_group {
    const struct code_label *first, *end;
};

struct share {
    uint32_t function, blocks;
};

struct lister {
    struct describer *describer;
    const struct code *code;
    struct intern c_names;    /* that look like labels */
    uint32_t function, frame; /* of the group before */
    ARRAY(struct share) shares;
    struct buf name;
    struct row_maker rows;
};

static void write_symbol(const struct lister *lister, struct map_entry entry,
                         const struct binary_symbol *symbol)
{
    entry.symbol = symbol->name;
    entry.has_address = true;
    entry.address = symbol->address;
    entry.size = symbol->size;
    map_writer_entry(lister->describer->writer, &entry);
}

/* Of several blocks at one address, all but one made no code.  */
static const struct block *heaviest_block(const struct dump *dump, struct label_group group)
{
    const struct block *best = NULL;
    for (const struct code_label *label = group.first; label < group.end; label++) {
        const struct block *block =
            label->block == NO_ID ? NULL : &dump->blocks.items[label->block];
        if (block && block->frame != NO_ID && (!best || block->weight > best->weight))
            best = block;
    }
    return best;
}

static bool is_mixed(const struct dump *dump, const struct code_label *label)
{
    return label->block != NO_ID && dump->blocks.items[label->block].is_mixed;
}

/* A label that was made after the dump goes with the one before it.  */
static void write_aliases(struct lister *lister, struct label_group group)
{
    const struct code_function *function = &lister->code->functions.items[group.first->function];
    const struct block *block = heaviest_block(lister->describer->dump, group);
    if (block || lister->function != group.first->function)
        lister->frame = block ? block->frame : function->frame;
    lister->function = group.first->function;

    struct map_entry entry = describe(lister->describer, function, lister->frame);
    for (const struct code_label *label = group.first; label < group.end; label++)
        entry.is_mixed |= is_mixed(lister->describer->dump, label);
    bool is_last = group.end > &ARRAY_LAST(lister->code->labels);
    entry.rows = make_rows(&lister->rows, &entry, lister->frame, group.first->symbol->address,
                           is_last ? UINT64_MAX : group.end->symbol->address);
    for (const struct code_label *label = group.first; label < group.end; label++)
        if (intern_find(&lister->c_names, 0, label->name) == NO_ID)
            write_symbol(lister, entry, label->symbol);
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return a->blocks != b->blocks ? COMPARE(b->blocks, a->blocks)
                                  : COMPARE(a->function, b->function);
}

static struct map_entry describe_share(struct lister *lister, size_t index)
{
    const struct code_function *function =
        &lister->code->functions.items[lister->shares.items[index].function];
    return describe(lister->describer, function, function->frame);
}

static struct span join_names(struct lister *lister)
{
    lister->name.len = 0;
    for (size_t i = 0; i < lister->shares.count && i < MOST_NAMES_OF_A_CHUNK; i++) {
        buf_add_string(&lister->name, i ? "+" : "");
        buf_add(&lister->name, describe_share(lister, i).name);
    }
    if (lister->shares.count > MOST_NAMES_OF_A_CHUNK)
        buf_printf(&lister->name, "+%zu_more", lister->shares.count - MOST_NAMES_OF_A_CHUNK);
    return buf_span(&lister->name);
}

static void write_chunk(struct lister *lister, struct label_group group)
{
    lister->shares.count = 0;
    for (const struct code_label *label = group.first; label < group.end; label++) {
        if (label == group.first || label->function != label[-1].function)
            ARRAY_PUSH(lister->shares)->function = label->function;
        ARRAY_LAST(lister->shares).blocks++;
    }
    ARRAY_SORT(lister->shares, largest_first);

    const struct binary_symbol *chunk = group.first->symbol;
    struct span number = span_from(chunk->name, mlton_label_stem(chunk->name).len + 1);
    write_symbol(lister,
                 lister->shares.count == 1
                     ? describe_share(lister, 0)
                     : (struct map_entry){.name = join_names(lister), .stamp = number},
                 chunk);
}

static struct label_group take_group(const struct code *code, size_t *next)
{
    const struct code_label *labels = code->labels.items, *first = &labels[*next];
    while (*next < code->labels.count &&
           (code->is_native ? labels[*next].symbol->address == first->symbol->address
                            : labels[*next].symbol == first->symbol))
        ++*next;
    return (struct label_group){first, labels + *next};
}

/* They go first, so that a label can give way to a C function of the same name.  */
static void write_other_symbols(struct lister *lister, const struct binary *binary)
{
    const struct code *code = lister->code;
    size_t next = 0;
    ARRAY_EACH (symbol, binary->symbols) {
        size_t before = next;
        while (next < code->labels.count && code->labels.items[next].symbol == symbol)
            next++;
        if (next > before)
            continue;
        map_writer_plain(lister->describer->writer, symbol);
        if (symbol->is_code && mlton_label_stem(symbol->name).len)
            intern_add(&lister->c_names, 0, symbol->name);
    }
}

void write_entries(struct map_writer *writer, const struct binary *binary, const struct code *code,
                   const struct dump *dump)
{
    map_writer_begin(writer, "mlton");
    struct describer describer = {
        .writer = writer, .dump = dump, .has_rows = code->pieces.count > 0};
    struct lister lister = {.describer = &describer,
                            .code = code,
                            .function = NO_ID,
                            .rows = {.describer = &describer, .code = code}};
    write_other_symbols(&lister, binary);
    for (size_t next = 0; next < code->labels.count;)
        (code->is_native ? write_aliases : write_chunk)(&lister, take_group(code, &next));
    intern_free(&lister.c_names);
    ARRAY_FREE(lister.shares);
    buf_free(&lister.name);
    buf_free(&lister.rows.text);
    describer_free(&describer);
}
