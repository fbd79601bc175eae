#include "elf/line_program.h"

#include <dwarf.h>

static const struct line_state first_state = {.file = 1, .line = 1};

/* 0 at the end.  */
static inline uint64_t take_byte(struct span *bytes)
{
    if (!bytes->len)
        return 0;
    bytes->len--;
    return (unsigned char)*bytes->ptr++;
}

static inline uint64_t take_fixed(struct span *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < bytes->len && i < sizeof value; i++)
        value |= (uint64_t)span_at(*bytes, i) << 8 * i;
    *bytes = span_from(*bytes, size);
    return value;
}

/* Seven bits to a byte, the lowest first.  */
static inline uint64_t take_variable(struct span *bytes, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = take_byte(bytes);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

struct span line_program_bytes(struct span section)
{
    struct span rest = section;
    uint64_t length = take_fixed(&rest, 4);
    if (length == UINT32_MAX)
        length = take_fixed(&rest, 8);
    return length && length <= rest.len ? span_between(section.ptr, rest.ptr + length) : NO_TEXT;
}

static bool read_files(struct line_program *program, struct span header)
{
    ARRAY(struct span) folders = {0};
    *ARRAY_PUSH(folders) = NO_TEXT;
    for (struct span folder; (folder = span_take_field(&header, '\0')).len;)
        *ARRAY_PUSH(folders) = folder;
    bool is_sound = true;
    for (struct span name; is_sound && (name = span_take_field(&header, '\0')).len;) {
        uint64_t folder = take_variable(&header, false);
        take_variable(&header, false); /* its time */
        take_variable(&header, false); /* its size */
        if ((is_sound = folder < folders.count))
            *ARRAY_PUSH(program->files) = (struct line_file){folders.items[folder], name};
    }
    ARRAY_FREE(folders);
    return is_sound;
}

bool line_program_open(struct line_program *program, struct span bytes)
{
    uint64_t length = take_fixed(&bytes, 4), version = take_fixed(&bytes, 2);
    uint64_t header_length = take_fixed(&bytes, 4);
    if (length == UINT32_MAX || version < 2 || version > 4 || header_length > bytes.len)
        return false;
    struct span header = span_head(bytes, header_length);
    program->rest = span_from(bytes, header_length);
    program->state = first_state;
    program->step = (unsigned)take_fixed(&header, 1);
    if (version == 4 && take_fixed(&header, 1) != 1)
        return false;
    take_fixed(&header, 1); /* whether a row is a statement */
    program->line_base = (int)(take_fixed(&header, 1) ^ 0x80) - 0x80;
    program->line_range = (unsigned)take_fixed(&header, 1);
    size_t standard_count = take_fixed(&header, 1) - 1;
    program->operand_counts = span_head(header, standard_count);
    return program->line_range && standard_count <= header.len &&
           read_files(program, span_from(header, standard_count));
}

static void run_extended(struct line_program *program)
{
    uint64_t length = take_variable(&program->rest, false);
    program->is_damaged |= !length || length > program->rest.len;
    struct span operands = span_head(program->rest, length);
    program->rest = program->is_damaged ? NO_TEXT : span_from(program->rest, length);
    uint64_t operation = take_fixed(&operands, 1);
    if (operation == DW_LNE_end_sequence)
        program->state = first_state;
    else if (operation == DW_LNE_set_address)
        program->state.address = take_fixed(&operands, operands.len);
}

bool line_program_next(struct line_program *program)
{
    struct line_state *state = &program->state;
    struct span *rest = &program->rest;
    uint64_t first_special = program->operand_counts.len + 1;
    while (rest->len) {
        uint64_t operation = take_byte(rest);
        if (operation >= first_special) {
            unsigned special = (unsigned)(operation - first_special);
            state->address += (uint64_t)(special / program->line_range) * program->step;
            state->line +=
                (uint64_t)(program->line_base + (int64_t)(special % program->line_range));
            return true;
        }
        switch (operation) {
        case 0:
            run_extended(program);
            break;
        case DW_LNS_copy:
            return true;
        case DW_LNS_advance_pc:
            state->address += take_variable(rest, false) * program->step;
            break;
        case DW_LNS_advance_line:
            state->line += take_variable(rest, true);
            break;
        case DW_LNS_set_file:
            state->file = take_variable(rest, false);
            break;
        case DW_LNS_set_column:
            state->column = take_variable(rest, false);
            break;
        case DW_LNS_const_add_pc:
            state->address += (UINT8_MAX - first_special) / program->line_range * program->step;
            break;
        case DW_LNS_fixed_advance_pc:
            state->address += take_fixed(rest, 2);
            break;
        default:
            for (int count = span_at(program->operand_counts, operation - 1); count > 0; count--)
                take_variable(rest, false);
        }
    }
    return false;
}
