/* Finds a program's files of assembly, and proves that its code was made from them.  */
#include "mapmaker/mlton/steps.h"

#include "base/diag.h"
#include "mapmaker/mlton/assemble.h"
#include "mapmaker/mlton/pieces.h"

#include <libiberty.h>

struct locator {
    struct code *code;
    struct binary *binary;
    const struct dump *dump;
    struct intern names; /* of the code's labels */
    ARRAY(uint32_t) label_of_name;
    size_t placed; /* how many labels the files so far define */
};

#define MISMATCH(locator, listing, evidence, ...)                                                  \
    diag_fail((listing)->path, 0, "this is not from the compile that made %s (" evidence ")",      \
              (locator)->binary->path, __VA_ARGS__)

/* Every label must say that the file's code starts at one address.  */
static bool find_start(struct locator *locator, const struct assembly_listing *listing,
                       struct piece_placement *placement)
{
    size_t before = locator->placed;
    ARRAY_EACH (mark, listing->marks) {
        if (mark->kind != LISTING_LABEL && mark->kind != LISTING_BLOCK)
            continue;
        struct span name = intern_text(&listing->names, mark->value);
        uint32_t label = placement->labels[mark->value];
        if (label == NO_ID)
            return MISMATCH(locator, listing, "that has no %.*s", SPAN_ARG(name));
        uint64_t start =
            locator->code->labels.items[label].symbol->address - placement->offsets[mark->point];
        if (locator->placed++ > before && start != placement->start)
            return MISMATCH(locator, listing, "%.*s is elsewhere there", SPAN_ARG(name));
        placement->start = start;
    }
    return locator->placed > before || MISMATCH(locator, listing, "%s", "it has no labels");
}

static bool place_listing(struct locator *locator, const struct assembly_listing *listing,
                          const struct object_code *object)
{
    uint32_t *labels = XNEWVEC(uint32_t, intern_count(&listing->names));
    for (uint32_t i = 0; i < intern_count(&listing->names); i++) {
        uint32_t name = intern_find(&locator->names, 0, intern_text(&listing->names, i));
        labels[i] = name == NO_ID ? NO_ID : locator->label_of_name.items[name];
    }
    struct piece_placement placement = {.labels = labels, .offsets = object->offsets};
    bool fits = find_start(locator, listing, &placement) &&
                (object_code_is(object, binary_bytes_at(locator->binary, placement.start)) ||
                 MISMATCH(locator, listing, "%s", "the instructions differ"));
    placement.end = placement.start + object->bytes.len;
    if (fits)
        pieces_add(locator->code, locator->dump, listing, &placement);
    free(labels);
    return fits;
}

static bool read_file(struct locator *locator, const char *path)
{
    struct reader input;
    struct assembly_listing listing = {0};
    struct object_code object = {0};
    bool used = reader_open(&input, path) && listing_read(&listing, &input) &&
                (listing.has_comments ||
                 diag_fail(path, 0, "it has no comments; compile with '-codegen-comments 1'")) &&
                assemble(&object, &listing, locator->binary->is_64_bit) &&
                place_listing(locator, &listing, &object);
    object_code_free(&object);
    listing_free(&listing);
    reader_close(&input);
    return used;
}

/* One file may end where another starts.  */
static int by_address(const void *left, const void *right)
{
    const struct code_piece *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(b->frame, a->frame);
}

void assembly_read(struct code *code, struct binary *binary, const struct dump *dump,
                   const char *prefix)
{
    struct locator locator = {.code = code, .binary = binary, .dump = dump};
    for (uint32_t i = 0; i < code->labels.count; i++)
        if (intern_add(&locator.names, 0, code->labels.items[i].name) ==
            locator.label_of_name.count)
            *ARRAY_PUSH(locator.label_of_name) = i;

    /* Files with higher numbers may be left from a larger program.  */
    bool used = true;
    for (size_t number = 0; used && locator.placed < locator.label_of_name.count; number++) {
        char *path = format_text("%s.%zu.s", prefix, number);
        used = read_file(&locator, path);
        free(path);
    }
    if (!used) {
        code->pieces.count = 0;
        diag_note_at(binary->path, 0, "so its map does not tell apart the functions in a block");
    }
    ARRAY_SORT(code->pieces, by_address);
    intern_free(&locator.names);
    ARRAY_FREE(locator.label_of_name);
}
