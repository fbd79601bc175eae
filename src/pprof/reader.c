#include "pprof/reader.h"

#include "base/limits.h"

bool pprof_fail(struct pprof_reader *reader, const char *fault)
{
    if (!reader->fault)
        reader->fault = fault;
    return false;
}

bool pprof_fail_limit(struct pprof_reader *reader, const char *fault)
{
    reader->is_past_limit |= !reader->fault;
    return pprof_fail(reader, fault);
}

struct span pprof_string(struct pprof_reader *reader, int64_t index)
{
    if (index < 0 || (uint64_t)index >= reader->file->n_strings) {
        pprof_fail(reader, "it refers to a string that it lacks");
        return NO_TEXT;
    }
    ProtobufCBinaryData text = reader->file->strings[index];
    if (text.len > LIMIT_NAME)
        pprof_fail_limit(reader, "a string is longer than the name limit");
    return text.len && !reader->fault ? (struct span){(const char *)text.data, text.len} : NO_TEXT;
}

static size_t count_of(const Pprof__Profile *file, enum pprof_table table)
{
    return table == PPROF_MAPPINGS    ? file->n_mappings
           : table == PPROF_FUNCTIONS ? file->n_functions
                                      : file->n_locations;
}

static uint64_t id_at(const Pprof__Profile *file, enum pprof_table table, size_t index)
{
    return table == PPROF_MAPPINGS    ? file->mappings[index]->id
           : table == PPROF_FUNCTIONS ? file->functions[index]->id
                                      : file->locations[index]->id;
}

static bool is_in_order(const Pprof__Profile *file, enum pprof_table table, uint64_t id)
{
    return id - 1 < count_of(file, table) && id_at(file, table, id - 1) == id;
}

static void index_ids(struct pprof_reader *reader, enum pprof_table table)
{
    for (uint32_t index = 0; index < count_of(reader->file, table); index++) {
        uint64_t id = id_at(reader->file, table, index);
        if (id == index + 1U)
            continue;
        if (is_in_order(reader->file, table, id) ||
            intern_add(&reader->ids, table, BYTES_OF(id)) < reader->indices.count)
            pprof_fail(reader, "two of its entries have one id");
        else
            *ARRAY_PUSH(reader->indices) = index;
    }
}

void pprof_index_ids(struct pprof_reader *reader)
{
    for (enum pprof_table table = PPROF_MAPPINGS; table <= PPROF_LOCATIONS; table++)
        index_ids(reader, table);
}

uint32_t pprof_index(struct pprof_reader *reader, enum pprof_table table, uint64_t id)
{
    if (is_in_order(reader->file, table, id))
        return (uint32_t)(id - 1);
    uint32_t number = intern_find(&reader->ids, table, BYTES_OF(id));
    if (number != NO_ID)
        return reader->indices.items[number];
    pprof_fail(reader, "it refers to a location, function or mapping that it lacks");
    return NO_ID;
}

const Pprof__Mapping *pprof_mapping_of(struct pprof_reader *reader, const Pprof__Location *location)
{
    uint32_t index =
        location->mapping_id ? pprof_index(reader, PPROF_MAPPINGS, location->mapping_id) : NO_ID;
    return index == NO_ID ? NULL : reader->file->mappings[index];
}

const Pprof__Function *pprof_function_of(struct pprof_reader *reader, const Pprof__Line *line)
{
    uint32_t index = pprof_index(reader, PPROF_FUNCTIONS, line->function_id);
    return index == NO_ID ? NULL : reader->file->functions[index];
}
