#include "elf/code_symbols.h"

#include <dwarf.h>

static size_t leading_underscores(struct span name)
{
    size_t count = 0;
    while (span_at(name, count) == '_')
        count++;
    return count;
}

/* For the C library's own use, as "__write" and "_IO_new_fclose" are.  */
static bool is_reserved(struct span name)
{
    return span_take(&name, "_") && (span_starts(name, "_") || is_upper(span_at(name, 0)));
}

/* Of several at one address, the name that people know comes first.  */
static int by_address_and_merit(const void *left, const void *right)
{
    const struct binary_symbol *a = left, *b = right;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    if (!a->size != !b->size)
        return a->size ? -1 : 1;
    /* The names that programs call the C library by are weak aliases.  */
    if (is_reserved(a->name) != is_reserved(b->name))
        return is_reserved(a->name) ? 1 : -1;
    if ((a->binding == BINDING_WEAK) != (b->binding == BINDING_WEAK))
        return a->binding == BINDING_WEAK ? 1 : -1;
    if (a->binding != b->binding)
        return a->binding == BINDING_LOCAL ? 1 : -1;
    int order = COMPARE(leading_underscores(a->name), leading_underscores(b->name));
    return order ? order : span_compare(a->name, b->name);
}

static void index_symbols(struct mapped_elf *file)
{
    file->is_indexed = true;
    /* A version, as in "read@@GLIBC_2.2.5", is no part of the name.  */
    ARRAY_EACH (symbol, file->binary.symbols)
        if (!span_ends(symbol->name, "@plt"))
            symbol->name.len = strcspn(symbol->name.ptr + 1, "@") + 1;
    ARRAY_SORT(file->binary.symbols, by_address_and_merit);
    size_t kept = 0;
    ARRAY_EACH (symbol, file->binary.symbols) {
        const struct binary_symbol *last = kept ? &file->binary.symbols.items[kept - 1] : NULL;
        bool is_covered = last && (symbol->address == last->address ||
                                   (!symbol->size && symbol->address - last->address < last->size));
        /* Without the local symbols, nothing says where a label's code ends.  */
        if (symbol->is_code && !is_covered && (symbol->size || !file->binary.is_stripped))
            file->binary.symbols.items[kept++] = *symbol;
    }
    file->binary.symbols.count = kept;
}

const struct binary_symbol *symbols_find(struct mapped_elf *file, uint64_t address)
{
    if (!file->is_indexed)
        index_symbols(file);
    const struct binary_symbol *symbol = ARRAY_FIND_START(file->binary.symbols, address, address);
    if (!symbol)
        return NULL;
    /* A label reaches to the end of its section.  */
    const struct binary_section *section = binary_section_at(&file->binary, address);
    bool reaches = symbol->size ? address - symbol->address < symbol->size
                                : section && section->address <= symbol->address;
    return reaches ? symbol : NULL;
}

void symbols_add_line(struct mapped_elf *file, uint64_t address, struct buf *out)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    if (!dwarf_addrdie(mapped_file_dwarf(file), address, &unit) ||
        dwarf_srclang(&unit) == DW_LANG_Mips_Assembler)
        return;
    Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
    const char *name = dwarf_linesrc(row, NULL, NULL);
    const char *folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    int line;
    if (!name || dwarf_lineno(row, &line) != 0 || line <= 0)
        return;
    if (name[0] != '/' && folder && folder[0] == '/')
        buf_printf(out, "%s/", folder);
    buf_printf(out, "%s:%d", name, line);
}
