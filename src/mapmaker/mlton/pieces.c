#include "mapmaker/mlton/pieces.h"

#include "mapmaker/mlton/token.h"

#include <libiberty.h>

struct cutter {
    struct code *code;
    const struct dump *dump;
    const struct piece_placement *placement;
    uint32_t *jumpers; /* for each of the listing's names, the frame of the last jump to it */
};

/* The marks from one block's label to the next.  */
struct mark_range {
    const struct listing_mark *first, *end;
};

static const struct block *block_at(const struct cutter *cutter, const struct listing_mark *mark)
{
    uint32_t label = mark->kind == LISTING_BLOCK ? cutter->placement->labels[mark->value] : NO_ID;
    uint32_t block = label == NO_ID ? NO_ID : cutter->code->labels.items[label].block;
    return block == NO_ID ? NULL : &cutter->dump->blocks.items[block];
}

/* A piece that has got no instruction gives way.  */
static void add_piece(struct code *code, uint64_t address, uint32_t frame)
{
    if (code->pieces.count && ARRAY_LAST(code->pieces).address == address)
        code->pieces.count--;
    if (!code->pieces.count || ARRAY_LAST(code->pieces).frame != frame)
        *ARRAY_PUSH(code->pieces) = (struct code_piece){address, frame};
}

static bool has_token(const struct listing_mark *mark)
{
    return mark->kind == LISTING_STATEMENT && mark->value != TOKEN_NONE;
}

/* The assembly may go on, with the loads of a call's arguments.  */
static bool has_statements(struct mark_range marks, const struct dump_statement *next,
                           const struct dump_statement *end)
{
    if (next < end && end[-1].token == TOKEN_TRANSFER)
        end--;
    for (const struct listing_mark *mark = marks.first; mark < marks.end && next < end; mark++)
        if (has_token(mark) && mark->value != next++->token)
            return false;
    return next == end;
}

/* A move has no token, and stays with the statement before it.  Code that nothing runs into is
   a part of a switch, or moves registers on the way to a block: it goes with the jump to it.  */
static void cut_block(struct cutter *cutter, struct mark_range marks)
{
    const struct block *block = block_at(cutter, marks.first);
    const struct dump_statement *next = NULL, *end = NULL;
    uint32_t frame = NO_ID;
    if (block && block->statement_count) {
        const struct dump_statement *start =
            &cutter->dump->statements.items[block->first_statement];
        if (has_statements(marks, start + 1, start + block->statement_count)) {
            frame = start->frame;
            next = start + 1;
            end = start + block->statement_count;
        }
    }
    for (const struct listing_mark *mark = marks.first; mark < marks.end; mark++) {
        if (mark->kind == LISTING_JUMP)
            cutter->jumpers[mark->value] = frame;
        else if (mark->kind == LISTING_LABEL && next == end && mark > marks.first &&
                 mark[-1].kind == LISTING_PADDING)
            frame = cutter->jumpers[mark->value];
        else if (mark->kind == LISTING_STATEMENT && next != end &&
                 (has_token(mark) || next->token == TOKEN_TRANSFER))
            frame = next++->frame;
        add_piece(cutter->code, cutter->placement->start + cutter->placement->offsets[mark->point],
                  frame);
    }
}

void pieces_add(struct code *code, const struct dump *dump, const struct assembly_listing *listing,
                const struct piece_placement *placement)
{
    uint32_t name_count = intern_count(&listing->names);
    struct cutter cutter = {code, dump, placement, XNEWVEC(uint32_t, name_count)};
    for (uint32_t i = 0; i < name_count; i++)
        cutter.jumpers[i] = NO_ID;

    const struct listing_mark *marks = listing->marks.items;
    for (size_t first = 0, end; first < listing->marks.count; first = end) {
        for (end = first + 1; end < listing->marks.count && marks[end].kind != LISTING_BLOCK;)
            end++;
        cut_block(&cutter, (struct mark_range){marks + first, marks + end});
    }
    add_piece(code, placement->end, NO_ID);
    free(cutter.jumpers);
}
