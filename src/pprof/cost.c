/* A small file can stand for very much: by compression, and by referring again and again to a long
   name or a deep location.  These checks tell what it would take before any of that is spent.  */
#include "pprof/reader.h"

#include "base/limits.h"

#include <libiberty.h>

enum { VARINT, FIXED64, LENGTH_PREFIXED, FIXED32 = 5, WIRE_TYPE_BITS = 3 };
/* What protobuf-c notes of each field as it scans a message, and the value's own place.  */
enum { FIELD_COST = 40 };

static const uint64_t most_bytes = (uint64_t)LIMIT_UNPACKING_GIB * KIB * MIB;
static const char too_costly[] = "it would take more memory than the unpacking limit of 4 GiB";
_Static_assert(LIMIT_UNPACKING_GIB == 4, "the message gives the limit");

static bool take_varint(struct span *bytes, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < bytes->len && 7 * i < 64; i++) {
        *value |= (uint64_t)(bytes->ptr[i] & 0x7f) << 7 * i;
        if (!(bytes->ptr[i] & 0x80)) {
            *bytes = span_from(*bytes, i + 1);
            return true;
        }
    }
    return false;
}

/* *CONTENT is empty unless the field has a length.  */
static bool take_field(struct span *bytes, unsigned *number, struct span *content)
{
    uint64_t key, length = 0;
    if (!take_varint(bytes, &key) || key > UINT32_MAX ||
        !(*number = (unsigned)(key >> WIRE_TYPE_BITS)))
        return false;
    uint64_t type = key % (1 << WIRE_TYPE_BITS);
    if (type == FIXED64 || type == FIXED32)
        length = type == FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    else if ((type != VARINT && type != LENGTH_PREFIXED) || !take_varint(bytes, &length))
        return false;
    if (type == VARINT)
        length = 0;
    if (length > bytes->len)
        return false;
    *content = span_head(*bytes, type == LENGTH_PREFIXED ? length : 0);
    *bytes = span_from(*bytes, length);
    return true;
}

static size_t count_varints(struct span packed)
{
    size_t count = 0;
    for (size_t i = 0; i < packed.len; i++)
        count += !(packed.ptr[i] & 0x80);
    return count;
}

/* It stops early past the limit.  No type of message holds itself, which bounds the recursion.  */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool add_message_cost(const ProtobufCMessageDescriptor *type, struct span bytes,
                             uint64_t *cost)
{
    *cost += type->sizeof_message;
    while (bytes.len && *cost <= most_bytes) {
        unsigned number;
        struct span content;
        if (!take_field(&bytes, &number, &content))
            return false;
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(type, number);
        *cost += FIELD_COST;
        if (!field)
            *cost += sizeof(ProtobufCMessageUnknownField) + content.len;
        else if (field->type == PROTOBUF_C_TYPE_BYTES)
            *cost += content.len;
        else if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            *cost += count_varints(content) * sizeof(uint64_t);
        else if (!add_message_cost(field->descriptor, content, cost))
            return false;
    }
    return true;
}

bool pprof_check_messages(struct pprof_reader *reader, struct span bytes)
{
    uint64_t cost = 0;
    if (!add_message_cost(&pprof__profile__descriptor, bytes, &cost))
        return pprof_fail(reader, PPROF_NOT_MESSAGES);
    return cost <= most_bytes || pprof_fail_limit(reader, too_costly);
}

/* A text counts wherever it is used, since each use hashes it and may copy it.  */
static uint64_t text_cost(struct pprof_reader *reader, int64_t index)
{
    return pprof_string(reader, index).len;
}

static uint64_t location_cost(struct pprof_reader *reader, const Pprof__Location *location)
{
    const Pprof__Mapping *mapping = pprof_mapping_of(reader, location);
    uint64_t frame = sizeof(struct location);
    if (mapping)
        frame += text_cost(reader, mapping->file) + text_cost(reader, mapping->build_id);
    uint64_t cost = frame * (location->n_lines ? location->n_lines : 1);
    for (size_t i = 0; i < location->n_lines; i++) {
        const Pprof__Function *function = pprof_function_of(reader, location->lines[i]);
        if (function)
            cost += text_cost(reader, function->name) + text_cost(reader, function->symbol) +
                    text_cost(reader, function->file) + text_cost(reader, function->category) +
                    text_cost(reader, function->stamp);
    }
    return cost;
}

static uint64_t frames_at(struct pprof_reader *reader, uint64_t location_id)
{
    uint32_t index = pprof_index(reader, PPROF_LOCATIONS, location_id);
    size_t lines = index == NO_ID ? 0 : reader->file->locations[index]->n_lines;
    return lines ? lines : 1;
}

/* For each stem's number, the frames of the stack that it starts.  For the caller to free.  */
static uint64_t *measure_stems(struct pprof_reader *reader)
{
    uint64_t *depths = xcalloc(reader->file->n_stems + 1, sizeof *depths);
    for (size_t i = 0; i < reader->file->n_stems && !reader->fault; i++) {
        const Pprof__Stem *stem = reader->file->stems[i];
        if (stem->outer > i || !stem->n_location_ids)
            pprof_fail(reader, "a part of a stack is empty, or comes before its callers");
        else
            depths[i + 1] = depths[stem->outer];
        for (size_t at = 0; at < stem->n_location_ids; at++)
            depths[i + 1] += frames_at(reader, stem->location_ids[at]);
    }
    return depths;
}

static uint64_t depth_of(struct pprof_reader *reader, const Pprof__Sample *sample,
                         const uint64_t *stem_depths, bool has_inlining)
{
    if (sample->stem > reader->file->n_stems)
        return pprof_fail(reader, "it refers to a part of a stack that it lacks");
    if (sample->stem)
        return stem_depths[sample->stem];
    uint64_t depth = sample->n_location_ids;
    for (size_t i = 0; has_inlining && i < sample->n_location_ids; i++)
        depth += frames_at(reader, sample->location_ids[i]) - 1;
    return depth;
}

/* Stacks that share their frames count in full, since each is walked for each of its events.  */
static uint64_t sample_cost(struct pprof_reader *reader, const Pprof__Sample *sample,
                            uint64_t depth)
{
    if (depth > LIMIT_STACK)
        pprof_fail_limit(reader, "a stack is deeper than the stack limit");
    uint64_t each = sizeof(struct sample) + depth * sizeof(uint32_t) +
                    sample->n_slices * sizeof(struct slice_cost),
             events = 0;
    for (size_t i = 0; i < sample->n_labels; i++)
        each += text_cost(reader, sample->labels[i]->text);
    ARRAY_EACH (columns, reader->events)
        events += sample->values[columns->count] || sample->values[columns->weight];
    return (events ? events : 1) * each;
}

bool pprof_check_contents(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    uint64_t cost = 0;
    bool has_inlining = false;
    for (size_t i = 0; i < file->n_sources; i++)
        cost += text_cost(reader, file->sources[i]->file) +
                text_cost(reader, file->sources[i]->directory) +
                text_cost(reader, file->sources[i]->program);
    for (size_t i = 0; i < file->n_threads; i++)
        cost += text_cost(reader, file->threads[i]->name);
    for (size_t i = 0; i < file->n_comments; i++)
        cost += text_cost(reader, file->comments[i]);
    for (size_t i = 0; i < file->n_locations && !reader->fault; i++) {
        if (file->locations[i]->n_lines > LIMIT_INLINING)
            pprof_fail_limit(reader, "a location is deeper than the inlining limit");
        has_inlining |= file->locations[i]->n_lines > 1;
        cost += location_cost(reader, file->locations[i]);
    }
    uint64_t *stem_depths = measure_stems(reader);
    for (size_t i = 0; i < file->n_samples && !reader->fault && cost <= most_bytes; i++)
        if (file->samples[i]->n_values != file->n_sample_types)
            pprof_fail(reader, "a sample lacks a value for one of its sample types");
        else
            cost += sample_cost(reader, file->samples[i],
                                depth_of(reader, file->samples[i], stem_depths, has_inlining));
    free(stem_depths);
    return !reader->fault && (cost <= most_bytes || pprof_fail_limit(reader, too_costly));
}
