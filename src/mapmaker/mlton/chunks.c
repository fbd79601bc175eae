/* The code of MLton's C generator, from the files that "-keep g" leaves beside the program.
   The only symbols are chunks: C functions that each hold blocks of any ML functions.

   These lines of the C files matter; the first two are in tables of the last file.

        (* 49: *) {FUNC_FRAME, ...              index 49 is a function's entry
        (* 49: *) (* fib_0 *) &(Chunk_9),       its label and chunk, in nextChunks
    PRIVATE uintptr_t Chunk_9 (...) {
    fib_0:
        goto L_12;
        S(Word64, 16) = (* L_13 *) 42;          a return point or handler is pushed

   with C's comment marks in place of ML's.  */
#include "mapmaker/mlton/steps.h"

#include "base/diag.h"
#include "base/reader.h"
#include "languages/mlton/labels.h"

#include <unistd.h>

struct node {
    const struct binary_symbol *chunk; /* where the label is defined */
    uint32_t parent;                   /* a label of the same function; itself at the root */
    uint32_t function;                 /* at the root */
    bool is_entry, is_in_table;
};

struct edge {
    uint32_t from, to;
    bool is_goto;
};

struct scan {
    struct binary *binary;
    struct code *code;
    struct intern chunk_names;
    ARRAY(const struct binary_symbol *) chunks; /* beside CHUNK_NAMES */
    uint64_t table;                             /* the address of the program's nextChunks */
    size_t table_count;
    size_t rows; /* of the files' nextChunks, so far */
    bool differs;
    ARRAY(bool) is_function_frame;
    ARRAY(struct node) nodes; /* beside the code's names */
    ARRAY(struct edge) edges;
    const struct binary_symbol *chunk; /* the one being read */
    uint32_t label;                    /* likewise */
};

static bool is_chunk_name(struct span name)
{
    return span_is(mlton_label_stem(name), "Chunk");
}

static bool is_chunk(const struct binary_symbol *symbol)
{
    return symbol->is_function && is_chunk_name(symbol->name);
}

bool has_chunks(const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (is_chunk(symbol))
            return binary_find_symbol(binary, "nextChunks") != NULL;
    return false;
}

static const struct binary_symbol *find_chunk(const struct scan *scan, struct span name)
{
    uint32_t id = intern_find(&scan->chunk_names, 0, name);
    return id < scan->chunks.count ? scan->chunks.items[id] : NULL;
}

static uint32_t add_node(struct scan *scan, struct span label)
{
    uint32_t id = intern_add(&scan->code->names, 0, label);
    if (id == scan->nodes.count)
        *ARRAY_PUSH(scan->nodes) = (struct node){.parent = id, .function = NO_ID};
    return id;
}

static void read_table_row(struct scan *scan, struct span row)
{
    uint32_t index;
    if (!span_to_u32(span_take_while(&row, is_digit), &index) || !span_take(&row, ": */ "))
        return;
    if (span_starts(row, "{FUNC_FRAME") && index < scan->table_count) {
        ARRAY_REACH(scan->is_function_frame, index);
        scan->is_function_frame.items[index] = true;
    }
    struct span label = span_take(&row, "/* ") ? span_take_word(&row) : NO_TEXT;
    if (!label.len || !span_take(&row, " */ &("))
        return;
    const struct binary_symbol *chunk = find_chunk(scan, span_take_while(&row, is_word));
    scan->differs |=
        index != scan->rows++ || index >= scan->table_count || !chunk ||
        binary_pointer_at(scan->binary, scan->table + index * binary_pointer_size(scan->binary)) !=
            chunk->address;
    uint32_t id = add_node(scan, label);
    scan->nodes.items[id].is_in_table = true;
    scan->nodes.items[id].is_entry = index < scan->is_function_frame.count &&
                                     scan->is_function_frame.items[index] &&
                                     mlton_label_stem(label).len;
}

static void add_edges(struct scan *scan, struct span statement, const char *lead, bool is_goto)
{
    for (const char *at; (at = span_search(statement, lead));) {
        statement = span_between(at + strlen(lead), span_end(statement));
        struct span target = span_take_while(&statement, is_word);
        if (mlton_label_stem(target).len) {
            struct edge edge = {scan->label, add_node(scan, target), is_goto};
            *ARRAY_PUSH(scan->edges) = edge;
        }
    }
}

static void read_margin(struct scan *scan, struct span line)
{
    scan->label = NO_ID;
    if (span_take(&line, "PRIVATE uintptr_t ") && span_ends(line, "{")) {
        scan->chunk = find_chunk(scan, span_take_while(&line, is_word));
        scan->differs |= !scan->chunk;
    } else if (scan->chunk && span_drop(&line, ":") && mlton_label_stem(line).len) {
        scan->label = add_node(scan, line);
        scan->nodes.items[scan->label].chunk = scan->chunk;
    }
}

static bool read_line(void *context, struct span line, size_t number)
{
    (void)number;
    struct scan *scan = context;
    line = span_without_newline(line);
    if (line.len && !span_take_while(&line, is_blank).len) {
        read_margin(scan, line);
    } else if (scan->label != NO_ID) {
        add_edges(scan, line, "goto ", true);
        add_edges(scan, line, " = /* ", false);
    } else if (span_take(&line, "/* ")) {
        read_table_row(scan, line);
    }
    return true;
}

static bool is_generated(struct span file)
{
    return span_drop(&file, ".c") && span_drop_while(&file, is_digit).len && span_ends(file, ".");
}

/* The program's symbols name the files that it was made from.  Without "-keep g" those were
   temporary, and any PROGRAM.0.c is left from another compile.  */
static bool read_files(struct scan *scan, const struct binary *binary, size_t *count)
{
    struct span program = span_of(binary->path);
    struct buf path = {0};
    bool read = true;
    ARRAY_EACH (file, binary->source_files) {
        buf_set(&path, span_head(program, program.len - span_basename(program).len));
        buf_add(&path, span_basename(*file));
        if (!read || !is_generated(*file) || access(buf_string(&path), F_OK) != 0)
            continue;
        struct reader input;
        scan->chunk = NULL;
        scan->label = NO_ID;
        read = reader_open(&input, path.ptr) && reader_each_line(&input, read_line, scan);
        reader_close(&input);
        ++*count;
    }
    buf_free(&path);
    return read;
}

static struct node *root_of(const struct scan *scan, uint32_t id)
{
    struct node *nodes = scan->nodes.items;
    while (nodes[id].parent != id)
        id = nodes[id].parent = nodes[nodes[id].parent].parent;
    return &nodes[id];
}

/* A goto to a label of the table is a call, return or raise, and may leave the function.  */
static void join_functions(struct scan *scan)
{
    ARRAY_EACH (edge, scan->edges) {
        const struct node *target = &scan->nodes.items[edge->to];
        if (!target->is_entry && !(edge->is_goto && target->is_in_table)) {
            uint32_t root = root_of(scan, edge->from)->parent;
            root_of(scan, edge->to)->parent = root;
        }
    }
    struct code *code = scan->code;
    for (uint32_t id = 0; id < scan->nodes.count; id++) {
        if (!scan->nodes.items[id].is_entry)
            continue;
        struct node *root = root_of(scan, id);
        scan->differs |= root->function != NO_ID;
        root->function = (uint32_t)code->functions.count;
        *ARRAY_PUSH(code->functions) = (struct code_function){intern_text(&code->names, id), NO_ID};
    }
}

static int by_chunk_and_function(const void *left, const void *right)
{
    const struct code_label *a = left, *b = right;
    return a->symbol != b->symbol ? COMPARE(a->symbol, b->symbol)
                                  : COMPARE(a->function, b->function);
}

static void list_labels(struct scan *scan)
{
    struct code *code = scan->code;
    for (uint32_t id = 0; id < scan->nodes.count; id++) {
        struct code_label label = {intern_text(&code->names, id), scan->nodes.items[id].chunk,
                                   root_of(scan, id)->function, NO_ID};
        scan->differs |= !label.symbol;
        if (label.function != NO_ID)
            *ARRAY_PUSH(code->labels) = label;
    }
    ARRAY_SORT(code->labels, by_chunk_and_function);
}

static void check_files(struct scan *scan, const char *program, size_t file_count)
{
    if (file_count && !scan->differs && scan->rows == scan->table_count && scan->rows)
        return;
    scan->code->labels.count = 0;
    diag_note_at(program, 0,
                 "%s, so its chunks have no names; compile with mlton-map, or with '-keep g', and "
                 "add '-chunkify func' for a chunk to each function",
                 file_count ? "the C files beside it are incomplete or from another compile"
                            : "the C files that it was made from are not beside it");
}

bool chunks_read(struct code *code, struct binary *binary)
{
    const struct binary_symbol *table = binary_find_data(binary, "nextChunks");
    struct scan scan = {binary, code, .table = table ? table->address : 0,
                        .table_count = table ? table->size / binary_pointer_size(binary) : 0};
    ARRAY_EACH (symbol, binary->symbols)
        if (is_chunk(symbol) && intern_add(&scan.chunk_names, 0, symbol->name) == scan.chunks.count)
            *ARRAY_PUSH(scan.chunks) = symbol;
    size_t file_count = 0;
    bool read = !table || read_files(&scan, binary, &file_count);
    if (read) {
        join_functions(&scan);
        list_labels(&scan);
        check_files(&scan, binary->path, file_count);
    }
    intern_free(&scan.chunk_names);
    ARRAY_FREE(scan.chunks);
    ARRAY_FREE(scan.is_function_frame);
    ARRAY_FREE(scan.nodes);
    ARRAY_FREE(scan.edges);
    return read;
}
