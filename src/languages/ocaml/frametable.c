/* A table is a 64-bit count and that many descriptors, each aligned to 8 bytes:

       u64 return address;  u16 frame size and flags;  u16 n;  u16 live[n]
       if it allocates:    u8 k;  u8 sizes[k]          otherwise k is 1
       if it has names:    align 4;  i32 offsets[k]    each from itself to a chain, or 0

   Up to OCaml 4.10, the last two lines are just an aligned 64-bit word, if it has names.

   A chain is a run of 64-bit items, from the innermost inlined call outwards.  An item packs a
   position and the offset of a record, which has the offset of a file name and then the scope.  */
#include "languages/ocaml/frametable.h"

#include "base/limits.h"

#include <endian.h>
#include <limits.h>

enum { HAS_NAMES = 1, ALLOCATES = 2, CALLBACK_FRAME = 0xffff };
enum { ITEM_SIZE = 8, ITEM_HAS_NEXT = 1, ITEM_RECORD_MASK = 0x3fffffc };
/* Where the scope is in a record.  A wide one has the columns that its item had no room for.  */
enum { NARROW_SCOPE = 4, WIDE_SCOPE = 12 };

struct frametable_reader {
    struct span bytes;
    enum frame_layout layout;
    enum frametable_result result;
    frame_sites *sites, *inlined; /* either these two are wanted, */
    frame_sizes *sizes;           /* or this */
    size_t inlined_room;
    uint64_t last_scope;
    struct span scope, file; /* of that record */
};

static void give_up(struct frametable_reader *reader, enum frametable_result result)
{
    if (reader->result == FRAMETABLE_READ)
        reader->result = result;
}

/* An offset that has wrapped below zero is past the end like any other.  */
static uint64_t number_at(struct frametable_reader *reader, uint64_t at, size_t size)
{
    uint64_t value = 0;
    if (at > reader->bytes.len || size > reader->bytes.len - at)
        give_up(reader, FRAMETABLE_UNKNOWN);
    else
        memcpy(&value, reader->bytes.ptr + at, size);
    return le64toh(value);
}

static uint64_t take_number(struct frametable_reader *reader, uint64_t *at, size_t size)
{
    *at += size;
    return number_at(reader, *at - size, size);
}

static uint64_t follow_offset(struct frametable_reader *reader, uint64_t at)
{
    return at + (uint64_t)(int64_t)(int32_t)number_at(reader, at, 4);
}

static struct span string_at(struct frametable_reader *reader, uint64_t at, size_t limit)
{
    struct span room = at < reader->bytes.len ? span_from(reader->bytes, at) : NO_TEXT;
    const char *end = span_find(span_head(room, limit), '\0');
    if (end)
        return span_between(room.ptr, end);
    give_up(reader, FRAMETABLE_UNKNOWN);
    return NO_TEXT;
}

static uint32_t bits(uint64_t item, unsigned lowest, unsigned count)
{
    return (uint32_t)(item >> lowest) & ((1U << count) - 1);
}

static bool is_scope_byte(int c)
{
    return !is_control(c) || c == 0;
}

/* Gives the offset of the scope in the record.  */
static unsigned read_position(struct frametable_reader *reader, uint64_t item, uint64_t record,
                              struct frame_site *site)
{
    bool is_wide = item >> 63;
    if (reader->layout == LAYOUT_4_11) {
        /* The top bit may be that of a huge line, but a scope has no NUL for its second byte.  */
        if (is_wide && is_control((int)number_at(reader, record + NARROW_SCOPE + 1, 1)))
            give_up(reader, FRAMETABLE_IS_NEWER);
        site->start = (struct position){bits(item, 44, 20), bits(item, 36, 8)};
        site->end = (struct position){site->start.line, bits(item, 26, 10)};
        return NARROW_SCOPE;
    }
    if (!is_wide) {
        site->start = (struct position){bits(item, 51, 12), bits(item, 42, 6)};
        site->end = (struct position){site->start.line + bits(item, 48, 3), bits(item, 35, 7)};
        return NARROW_SCOPE;
    }
    site->start = (struct position){bits(item, 44, 19), (uint32_t)number_at(reader, record + 4, 2)};
    site->end = (struct position){site->start.line + bits(item, 26, 18),
                                  (uint32_t)number_at(reader, record + 6, 2)};
    return WIDE_SCOPE;
}

/* The compiler starts a new string after each PIECE bytes.  A scope is followed by padding, but a
   file name by the next one.  */
static struct span whole_string_at(struct frametable_reader *reader, uint64_t at, size_t limit,
                                   bool is_file)
{
    enum { PIECE = 80, ALIGNMENT = 4 };
    struct span whole = string_at(reader, at, limit), piece = whole;
    while (piece.len == PIECE && span_at(reader->bytes, at + whole.len + 1) > 0 &&
           (is_file ? !span_search(span_from(piece, PIECE - strlen(".mly")), ".ml")
                    : (whole.len + 1) % ALIGNMENT != 0) &&
           whole.len < limit) {
        piece = string_at(reader, at + whole.len + 1, limit);
        whole.len += piece.len ? piece.len + 1 : 0;
    }
    return whole;
}

/* False for code of the compiler's own making, whose scope is "<unknown>".  */
static bool read_item(struct frametable_reader *reader, uint64_t at, struct frame_site *site)
{
    uint64_t item = number_at(reader, at, ITEM_SIZE), record = at + (item & ITEM_RECORD_MASK);
    uint64_t scope = record + read_position(reader, item, record, site);
    /* Runs of sites share a record.  */
    if (scope != reader->last_scope) {
        reader->last_scope = scope;
        reader->scope = whole_string_at(reader, scope, LIMIT_SYMBOL, false);
        reader->file = whole_string_at(reader, follow_offset(reader, record), PATH_MAX, true);
        if (reader->scope.len && !span_all(reader->scope, is_scope_byte))
            give_up(reader, FRAMETABLE_UNKNOWN);
    }
    site->scope = reader->scope;
    site->file = reader->file;
    return site->scope.len && site->scope.ptr[0] != '<';
}

static void read_chain(struct frametable_reader *reader, uint64_t at, struct frame_site site)
{
    uint64_t last = at;
    for (int depth = 1; number_at(reader, last, ITEM_SIZE) & ITEM_HAS_NEXT; depth++) {
        if (depth == LIMIT_INLINING)
            return;
        last += ITEM_SIZE;
    }
    frame_sites *inlined = reader->inlined;
    struct frame_site frame = site;
    if (!read_item(reader, last, &site))
        return;
    site.first_inlined = (uint32_t)inlined->count;
    /* Sites may share a chain, so a damaged table could ask for any number.  */
    for (; at < last && reader->inlined_room; at += ITEM_SIZE, reader->inlined_room--)
        if (read_item(reader, at, &frame)) {
            *ARRAY_PUSH(*inlined) = frame;
            site.inlined_count++;
        }
    *ARRAY_PUSH(*reader->sites) = site;
}

static uint64_t align(uint64_t at, uint64_t size)
{
    return (at + size - 1) & ~(size - 1);
}

/* A frame is a whole number of words, which tells these tables from those of another layout.  */
static void add_size(struct frametable_reader *reader, uint64_t return_address, uint64_t size)
{
    if (!size || size % sizeof(uint64_t))
        give_up(reader, FRAMETABLE_UNKNOWN);
    *ARRAY_PUSH(*reader->sizes) = (struct frame_size){return_address, (uint32_t)size};
}

/* Gives where the next one starts.  */
static uint64_t read_descriptor(struct frametable_reader *reader, uint64_t at)
{
    struct frame_site site = {.return_address = take_number(reader, &at, 8)};
    uint64_t frame = take_number(reader, &at, 2), live = take_number(reader, &at, 2);
    uint64_t flags = frame == CALLBACK_FRAME ? 0 : frame, chains = 1;
    if (reader->sizes && frame != CALLBACK_FRAME)
        add_size(reader, site.return_address, frame & ~(uint64_t)(HAS_NAMES | ALLOCATES));
    at += 2 * live;
    if (reader->layout == LAYOUT_4_10)
        return align(at, 8) + (flags & HAS_NAMES ? ITEM_SIZE : 0);
    if ((site.allocates = flags & ALLOCATES)) {
        chains = take_number(reader, &at, 1);
        at += chains;
    }
    if (flags & HAS_NAMES)
        for (at = align(at, 4); chains > 0 && reader->result == FRAMETABLE_READ; chains--) {
            uint64_t chain = follow_offset(reader, at);
            if (chain != at && reader->sites)
                read_chain(reader, chain, site);
            at += 4;
        }
    return align(at, 8);
}

static bool read_table(struct frametable_reader *reader)
{
    uint64_t at = 0;
    for (uint64_t left = take_number(reader, &at, 8); left && reader->result == FRAMETABLE_READ;
         left--)
        at = read_descriptor(reader, at);
    return reader->result == FRAMETABLE_READ;
}

enum frametable_result frametable_read(struct span bytes, enum frame_layout layout,
                                       frame_sites *sites, frame_sites *inlined)
{
    struct frametable_reader reader = {bytes, layout, .sites = sites, .inlined = inlined,
                                       .inlined_room = bytes.len};
    size_t before = sites->count;
    if (!read_table(&reader))
        sites->count = before;
    return reader.result;
}

bool frametable_read_sizes(struct span bytes, enum frame_layout layout, frame_sizes *sizes)
{
    size_t before = sizes->count;
    bool is_read = read_table(&(struct frametable_reader){bytes, layout, .sizes = sizes});
    if (!is_read)
        sizes->count = before;
    return is_read;
}
