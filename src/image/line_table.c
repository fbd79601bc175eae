#include "image/line_table.h"

#include "base/diag.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

struct unit {
    Dwarf_Die die;
    uint32_t directory;
};

struct line_table_reader {
    struct line_table *table;
    ARRAY(struct unit) units;
    struct intern unit_files;
    ARRAY(uint32_t) homes; /* of each of those, the one directory it was compiled in, or NO_ID */
    bool unsorted;
};

static struct span text_or_none(const char *text)
{
    return text ? span_of(text) : NO_TEXT;
}

/* libdw puts the directory in front of a bare file name.  */
static struct span relative_to(struct span path, struct span directory)
{
    bool inside = directory.len && span_equal(span_head(path, directory.len), directory) &&
                  span_at(path, directory.len) == '/';
    return inside ? span_from(path, directory.len + 1) : path;
}

static uint32_t add_source(struct line_table *table, uint32_t directory, struct span file)
{
    uint32_t id = intern_add(&table->files, directory, file);
    if (id == table->sources.count)
        *ARRAY_PUSH(table->sources) = (struct table_source){
            intern_text(&table->files, id), intern_text(&table->directories, directory)};
    return id;
}

static void add_unit(struct line_table_reader *reader, Dwarf_Die *die)
{
    /* It is the assembler that describes ocamlopt's code.  */
    int language = dwarf_srclang(die);
    if (language != DW_LANG_Mips_Assembler && language != DW_LANG_OCaml)
        return;
    Dwarf_Attribute attribute;
    struct span path = text_or_none(dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &attribute)));
    uint32_t directory = intern_add(&reader->table->directories, 0, path);
    *ARRAY_PUSH(reader->units) = (struct unit){*die, directory};

    struct span file = relative_to(text_or_none(dwarf_diename(die)), path);
    add_source(reader->table, directory, file);
    uint32_t id = intern_add(&reader->unit_files, 0, file);
    if (id == reader->homes.count)
        *ARRAY_PUSH(reader->homes) = directory;
    else if (reader->homes.items[id] != directory)
        reader->homes.items[id] = NO_ID;
}

/* The file of an inlined function is relative to where its own unit was compiled.  */
static uint32_t source_of(struct line_table_reader *reader, const struct unit *unit,
                          const char *path)
{
    struct line_table *table = reader->table;
    struct span file =
        relative_to(text_or_none(path), intern_text(&table->directories, unit->directory));
    if (!file.len || file.len > PATH_MAX || span_is(file, "_none_"))
        return NO_ID;
    uint32_t id = intern_find(&reader->unit_files, 0, file);
    uint32_t home = id == NO_ID ? NO_ID : reader->homes.items[id];
    return add_source(table, home == NO_ID ? unit->directory : home, file);
}

static bool read_rows(struct line_table_reader *reader, struct unit *unit)
{
    struct line_table *table = reader->table;
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(&unit->die, &lines, &count) != 0)
        return false;
    const char *last_path = NULL;
    uint32_t source = NO_ID;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        int number = 0, column = 0;
        bool is_end = true;
        dwarf_lineendsequence(line, &is_end);
        dwarf_lineaddr(line, &address);
        dwarf_lineno(line, &number);
        dwarf_linecol(line, &column);
        const char *path = dwarf_linesrc(line, NULL, NULL);
        if (path != last_path)
            source = source_of(reader, unit, last_path = path);
        if (is_end || source == NO_ID || number <= 0)
            continue;
        reader->unsorted |= table->rows.count && address < ARRAY_LAST(table->rows).address;
        *ARRAY_PUSH(table->rows) =
            (struct table_row){address, source, (uint32_t)number, (uint32_t)column, (uint32_t)i};
    }
    return true;
}

static int compare_rows(const void *left, const void *right)
{
    const struct table_row *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->order, b->order);
}

static bool read_units(struct line_table *table, Dwarf *dwarf)
{
    struct line_table_reader reader = {.table = table};
    Dwarf_Die die;
    int status;
    for (Dwarf_CU *unit = NULL;
         (status = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) == 0;)
        add_unit(&reader, &die);
    bool complete = status > 0;
    ARRAY_EACH (unit, reader.units)
        complete &= read_rows(&reader, unit);
    if (reader.unsorted)
        ARRAY_SORT(table->rows, compare_rows);
    ARRAY_FREE(reader.units);
    ARRAY_FREE(reader.homes);
    intern_free(&reader.unit_files);
    return complete;
}

void line_table_read(struct line_table *table, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
    if (!dwarf || !read_units(table, dwarf))
        diag_note_at(path, 0,
                     "libdw cannot read all of its line table (%s), which is damaged or "
                     "compressed in a newer way; some lines are missing or approximate",
                     dwarf_errmsg(-1));
    dwarf_end(dwarf);
    if (fd >= 0)
        close(fd);
}

void line_table_free(struct line_table *table)
{
    ARRAY_FREE(table->rows);
    ARRAY_FREE(table->sources);
    intern_free(&table->directories);
    intern_free(&table->files);
}
