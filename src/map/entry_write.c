#include "map/entry.h"

/* Copy a word, and give whether any of its bytes is below a blank or above '~'.  */
static inline bool copy_word(char *to, const char *from)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, from, sizeof word);
    memcpy(to, &word, sizeof word);
    return ((word - ones * ' ') | (word + ones) | word) & ones * 0x80;
}

static void add_clean(struct buf *out, struct span text)
{
    enum { WORD = sizeof(uint64_t) };
    char *to = buf_reserve(out, text.len);
    bool needs_bytes = text.len < WORD || copy_word(to + text.len - WORD, span_end(text) - WORD);
    for (size_t i = 0; i + WORD < text.len; i += WORD)
        needs_bytes |= copy_word(to + i, text.ptr + i);
    for (size_t i = 0; needs_bytes && i < text.len; i++)
        to[i] = (char)(is_control((unsigned char)text.ptr[i]) ? '?' : text.ptr[i]);
    out->len += text.len;
}

void field_write(struct buf *out, struct span text)
{
    buf_add_char(out, '\t');
    add_clean(out, text);
}

static inline void add_number(struct buf *out, const char *lead, uint64_t value, unsigned base)
{
    buf_add_string(out, lead);
    buf_add_number(out, value, base);
}

void line_row_add(struct buf *rows, struct line_row row)
{
    if (rows->len)
        buf_add_char(rows, ',');
    buf_add_number(rows, row.offset, 16);
    add_number(rows, ":", row.line, 10);
    if (row.source)
        add_number(rows, "@", row.source, 10);
    if (row.inlined)
        add_number(rows, "^", row.inlined, 10);
}

static void add_place(struct buf *out, struct place place)
{
    field_write(out, place.file);
    add_number(out, ":", place.line, 10);
    /* Without a column, the end of such a name would be read as the line.  */
    if (span_drop_while(&place.file, is_digit).len && span_last(place.file) == ':')
        buf_add_string(out, ":1");
}

void entry_write(struct buf *out, const struct map_entry *entry)
{
    size_t start = out->len;
    add_clean(out, entry->symbol);
    field_write(out, entry->name.len ? entry->name : entry->symbol);
    if (entry->place.file.len)
        add_place(out, entry->place);
    if (entry->defined_line)
        add_number(out, "\tdefined=", entry->defined_line, 10);
    if (entry->stamp.len) {
        buf_add_string(out, "\tstamp=");
        add_clean(out, entry->stamp);
    }
    if (entry->category.len) {
        buf_add_string(out, "\tcategory=");
        add_clean(out, entry->category);
    }
    if (entry->caller)
        add_number(out, "\tin=", entry->caller, 10);
    if (entry->call.line) {
        add_number(out, "\tcall=", entry->call.line, 10);
        if (entry->call.source)
            add_number(out, "@", entry->call.source, 10);
    }
    if (entry->is_mixed)
        buf_add_string(out, "\tmixed=1");
    if (entry->has_address)
        add_number(out, "\tat=", entry->address, 16);
    if (entry->size)
        add_number(out, "\tsize=", entry->size, 16);
    if (entry->source)
        add_number(out, "\tsource=", entry->source, 10);
    if (entry->rows.len) {
        buf_add_string(out, "\trows=");
        buf_add(out, entry->rows);
    }
    /* In a line's last field, this would start a comment.  */
    struct span line = span_from(buf_span(out), start);
    if (span_find(line, '#') && span_search(line, " # "))
        buf_add_string(out, "\t#");
    buf_add_char(out, '\n');
}
