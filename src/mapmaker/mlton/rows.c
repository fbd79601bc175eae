#include "mapmaker/mlton/rows.h"

static bool is_known(const struct dump *dump, uint32_t frame)
{
    return frame != NO_ID && dump->frames.items[frame].source != NO_ID;
}

struct span make_rows(struct row_maker *maker, const struct map_entry *entry, uint32_t frame,
                      uint64_t start, uint64_t end)
{
    const struct dump *dump = maker->describer->dump;
    const struct code_piece *pieces = maker->code->pieces.items;
    size_t count = maker->code->pieces.count;
    while (maker->next_piece < count && pieces[maker->next_piece].address <= start)
        maker->next_piece++;
    if (!maker->next_piece || !is_known(dump, frame))
        return NO_TEXT;

    maker->text.len = 0;
    bool says_more = entry->is_mixed;
    struct line_row last = {0};
    for (size_t i = maker->next_piece - 1;
         i < count && pieces[i].address < end && is_known(dump, pieces[i].frame); i++) {
        struct line_row row = describe_row(maker->describer, pieces[i].frame, frame);
        if (maker->text.len && row.line == last.line && row.inlined == last.inlined)
            continue;
        row.offset = pieces[i].address > start ? pieces[i].address - start : 0;
        row.source = row.source == entry->source ? 0 : row.source;
        says_more |= row.inlined || (row.line && row.line != entry->place.line);
        line_row_add(&maker->text, row);
        last = row;
    }
    return says_more ? buf_span(&maker->text) : NO_TEXT;
}
