#include "record/event_names.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/reader.h"

#include <errno.h>

#define TRACEPOINTS "/sys/kernel/tracing/events"
#define EVENT_SOURCES "/sys/bus/event_source/devices"

/* In the order of the kernel's numbers.  */
static const char *const hardware[] = {
    "cycles cpu-cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches branch-instructions",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend idle-cycles-frontend",
    "stalled-cycles-backend idle-cycles-backend",
    "ref-cycles",
};
static const char *const software[] = {
    "cpu-clock",
    "task-clock",
    "page-faults faults",
    "context-switches cs",
    "cpu-migrations migrations",
    "minor-faults",
    "major-faults",
    "alignment-faults",
    "emulation-faults",
};
static const char *const caches[] = {"L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
                                     "iTLB-",      "branch-",    "node-"};
static const char *const cache_accesses[] = {"loads", "stores", "prefetches"};
static const char *const cache_misses[] = {"load-misses", "store-misses", "prefetch-misses"};

static bool find(struct span name, const char *const *table, size_t count, __u64 *number)
{
    for (*number = 0; *number < count; ++*number)
        for (struct span spellings = span_of(table[*number]); spellings.len;)
            if (span_equal(span_take_word(&spellings), name))
                return true;
    return false;
}

static bool find_cache_event(struct span name, __u64 *config)
{
    for (size_t cache = 0; cache < COUNT_OF(caches); cache++) {
        __u64 operation;
        if (!span_take(&name, caches[cache]))
            continue;
        bool is_miss = find(name, cache_misses, COUNT_OF(cache_misses), &operation);
        if (!is_miss && !find(name, cache_accesses, COUNT_OF(cache_accesses), &operation))
            return false;
        *config = cache | operation << 8 | (__u64)is_miss << 16;
        return true;
    }
    return false;
}

static bool find_tracepoint(struct span name, uint64_t *id)
{
    struct span event = name, group = span_take_field(&event, ':');
    struct buf path = {0}, text = {0};
    buf_printf(&path, TRACEPOINTS "/%.*s/%.*s/id", SPAN_ARG(group), SPAN_ARG(event));
    int error = read_whole_file(buf_string(&path), KIB, &text);
    bool found = !error && span_to_number(span_without_newline(buf_span(&text)), 10, id);
    if (!found)
        diag_note("no tracepoint '%.*s': %s: %s", SPAN_ARG(name), buf_string(&path),
                  strerror(error ? error : EINVAL));
    buf_free(&path);
    buf_free(&text);
    return found;
}

bool event_parse(const char *name, struct perf_event_attr *event)
{
    struct span text = span_of(name);
    uint64_t number = 0;
    event->exclude_kernel = span_drop(&text, ":u");
    event->exclude_user = !event->exclude_kernel && span_drop(&text, ":k");
    if (find(text, hardware, COUNT_OF(hardware), &event->config)) {
        event->type = PERF_TYPE_HARDWARE;
    } else if (find(text, software, COUNT_OF(software), &event->config)) {
        event->type = PERF_TYPE_SOFTWARE;
    } else if (find_cache_event(text, &event->config)) {
        event->type = PERF_TYPE_HW_CACHE;
    } else if (span_starts(text, "r") && span_to_number(span_from(text, 1), 16, &number)) {
        event->type = PERF_TYPE_RAW;
        event->config = number;
    } else if (span_find(text, ':')) {
        event->type = PERF_TYPE_TRACEPOINT;
        if (!find_tracepoint(text, &number))
            return false;
        event->config = number;
    } else {
        return diag_fail(NULL, 0, "no event is called '%s'; mlrecord(1) lists them", name);
    }
    return true;
}

static bool find_core_type(const char *kind, uint64_t *type)
{
    struct buf path = {0}, text = {0};
    buf_printf(&path, EVENT_SOURCES "/%s/type", kind);
    bool found = read_whole_file(buf_string(&path), KIB, &text) == 0 &&
                 span_to_number(span_without_newline(buf_span(&text)), 10, type);
    buf_free(&path);
    buf_free(&text);
    return found;
}

size_t event_for_each_core(const struct perf_event_attr *event,
                           struct perf_event_attr for_cores[MOST_KINDS_OF_CORE])
{
    static const char *const kinds[MOST_KINDS_OF_CORE] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    bool is_generic = event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
    size_t count = 0;
    for_cores[0] = *event;
    for (size_t i = 0; i < COUNT_OF(kinds) && (is_generic || event->type == PERF_TYPE_RAW); i++) {
        uint64_t type;
        if (!find_core_type(kinds[i], &type))
            continue;
        for_cores[count] = *event;
        if (is_generic)
            for_cores[count++].config |= type << PERF_PMU_TYPE_SHIFT;
        else
            for_cores[count++].type = (uint32_t)type;
    }
    return count ? count : 1;
}
