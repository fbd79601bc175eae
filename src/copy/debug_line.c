/* The line table of the ML code.  */
#include "copy/dwarf_bytes.h"
#include "copy/plan.h"

#include <dwarf.h>

enum { LINE_BASE = -3, LINE_RANGE = 10, OPCODE_BASE = 13, LAST_OPCODE = 255 };

/* The reader's registers.  An address of 0 is outside any sequence.  */
struct line_registers {
    uint64_t address;
    struct plan_place place;
};

static void put_files(struct buf *out, const struct copy_plan *plan)
{
    struct intern folders = {0};
    ARRAY_EACH (file, plan->files) {
        uint32_t known = intern_count(&folders);
        if (file->directory.len && intern_add(&folders, 0, file->directory) == known)
            put_string(out, file->directory);
    }
    buf_add_char(out, 0);
    ARRAY_EACH (file, plan->files) {
        put_string(out, file->file);
        put_uleb(out, file->directory.len ? intern_find(&folders, 0, file->directory) + 1 : 0);
        put_uleb(out, 0); /* its time */
        put_uleb(out, 0); /* its size */
    }
    buf_add_char(out, 0);
    intern_free(&folders);
}

static void put_header(struct buf *out, const struct copy_plan *plan)
{
    /* The size of an instruction, its operations, and that each row is a statement.  */
    static const signed char constants[] = {1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE};
    static const char operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    put_u16(out, DWARF_VERSION);
    size_t header = begin_length(out);
    buf_add(out, BYTES_OF(constants));
    buf_add(out, BYTES_OF(operand_counts));
    put_files(out, plan);
    end_length(out, header);
}

static void put_extended(struct buf *out, int opcode, size_t operand_size)
{
    buf_add_char(out, 0);
    put_uleb(out, 1 + operand_size);
    buf_add_char(out, opcode);
}

static void put_row(struct buf *out, struct line_registers *state, const struct plan_line *line)
{
    if (!state->address) {
        put_extended(out, DW_LNE_set_address, ADDRESS_SIZE);
        put_u64(out, line->start);
        *state = (struct line_registers){line->start, {1, 1}};
    }
    if (line->place.file != state->place.file) {
        buf_add_char(out, DW_LNS_set_file);
        put_uleb(out, line->place.file);
    }
    int64_t lines = (int64_t)line->place.line - state->place.line;
    uint64_t bytes = line->start - state->address;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        buf_add_char(out, DW_LNS_advance_line);
        put_sleb(out, lines);
        lines = 0;
    }
    if (bytes >= (LAST_OPCODE - OPCODE_BASE) / LINE_RANGE) {
        buf_add_char(out, DW_LNS_advance_pc);
        put_uleb(out, bytes);
        bytes = 0;
    }
    buf_add_char(out, OPCODE_BASE + (int)(lines - LINE_BASE) + LINE_RANGE * (int)bytes);
    *state = (struct line_registers){line->start, line->place};
}

static void end_sequence(struct buf *out, struct line_registers *state, uint64_t end)
{
    buf_add_char(out, DW_LNS_advance_pc);
    put_uleb(out, end - state->address);
    put_extended(out, DW_LNE_end_sequence, 0);
    *state = (struct line_registers){0};
}

size_t write_line_table(const struct copy_plan *plan, struct copy_file *file)
{
    struct copy_section *section = copy_file_section(file, ".debug_line");
    size_t offset = copy_section_size(section);
    struct buf *out = &section->added;
    size_t table = begin_length(out);
    put_header(out, plan);
    struct line_registers state = {0};
    ARRAY_EACH (line, plan->lines) {
        if (line->place.line != state.place.line || line->place.file != state.place.file)
            put_row(out, &state, line);
        /* gdb would give code of line 0 the line before it, so such code is in no sequence.  */
        if (line == &ARRAY_LAST(plan->lines) || line[1].start != line->end)
            end_sequence(out, &state, line->end);
    }
    end_length(out, table);
    return offset;
}
