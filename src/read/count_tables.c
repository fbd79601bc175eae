/* Reads the rows of tables as samples.  */
#include "read/text_input.h"

#include "formats/number.h"

enum { BASIS_POINT = ONE_PERCENT / 100 };

/* The columns of one event.  */
struct measure {
    uint32_t event;
    size_t count, period, share;
};

struct counter {
    struct text_input *input;
    struct tally *tally;
    struct batch batch;
    ARRAY(struct measure) measures;
    ARRAY(struct amount) left; /* of the row, for each measure, after its details */
    struct row row;
    struct member_key key; /* of the row at hand */
    bool fits, has_sample;
};

static const char *unit_of(const struct table *table, const struct measure *measure)
{
    if (measure->count == NO_COLUMN)
        return measure->period == NO_COLUMN ? "basis points" : "events";
    if (table->columns.items[measure->count].decimals)
        return "centiseconds";
    return !table->dialect->language ? "samples" : table->preamble.is_of_bytes ? "bytes" : "counts";
}

/* Tables of the same name may still be of different runs, so each gets events of its own.  */
static uint32_t new_event(struct profile *profile, struct span name, const char *unit)
{
    struct buf distinct = {0};
    buf_add(&distinct, name.len ? name : SPAN("samples"));
    while (profile_find_event(profile, buf_span(&distinct)) != NO_ID)
        buf_printf(&distinct, " #%zu", profile->events.count + 1);
    uint32_t event = profile_event(profile, buf_span(&distinct), unit);
    buf_free(&distinct);
    return event;
}

static void find_measures(struct counter *counter)
{
    const struct table *table = &counter->tally->table;
    counter->measures.count = 0;
    for (uint32_t event = 0;; event++) {
        struct measure measure = {0, table_find_column(table, ROLE_COUNT, event),
                                  table_find_column(table, ROLE_PERIOD, event),
                                  table_find_column(table, ROLE_SHARE, event)};
        if ((measure.count & measure.period & measure.share) == NO_COLUMN)
            return;
        measure.event = new_event(&counter->input->samples, table_event_name(table, event),
                                  unit_of(table, &measure));
        counter->input->samples.events.items[measure.event].has_periods =
            measure.period != NO_COLUMN;
        *ARRAY_PUSH(counter->measures) = measure;
    }
}

static struct amount amount_of(const struct tally *tally, const int64_t *values,
                               const struct measure *measure)
{
    size_t counted = measure->count != NO_COLUMN ? measure->count : measure->period;
    size_t weighed = measure->period != NO_COLUMN ? measure->period : measure->count;
    int64_t share = measure->share != NO_COLUMN ? tally_value(tally, values, measure->share)
                                                : share_of(tally_value(tally, values, weighed),
                                                           tally->columns.items[weighed].sum);
    struct amount amount = {.percent = (double)share / ONE_PERCENT};
    amount.count = (uint64_t)(counted == NO_COLUMN ? share / BASIS_POINT
                                                   : tally_value(tally, values, counted));
    amount.weight =
        weighed == NO_COLUMN ? amount.count : (uint64_t)tally_value(tally, values, weighed);
    return amount;
}

static void add(struct counter *counter, const struct spot *spot, size_t measure,
                struct amount amount)
{
    if (!amount.count && !amount.weight)
        return;
    struct sample sample = {.event = counter->measures.items[measure].event,
                            .command = counter->key.command,
                            .amount = amount};
    batch_begin_stack(&counter->batch);
    batch_add_frame(&counter->batch, &counter->key.symbol, spot);
    counter->fits &= batch_count(&counter->batch, &(struct timed_sample){.sample = sample});
    counter->has_sample = true;
}

static bool read_address(struct counter *counter, struct span raw, enum line_kind kind,
                         uint64_t *out)
{
    struct line line;
    return table_read(&counter->tally->table, raw, &line, &counter->row) == kind &&
           span_to_number(counter->row.cells.items[0].text, 16, out);
}

/* opreport -d splits a row by address.  */
static void count_details(struct counter *counter, const struct member *member)
{
    const struct tally *tally = counter->tally;
    size_t place = table_find_column(&tally->table, ROLE_PLACE, 0);
    uint64_t start, address;
    if (tally->table.columns.items[0].role != ROLE_ADDRESS ||
        !read_address(counter, member->line, LINE_ROW, &start))
        return;
    for (uint32_t next = member->first_attached; next;
         next = tally->attached.items[next - 1].next) {
        if (!read_address(counter, tally->attached.items[next - 1].line, LINE_DETAIL, &address))
            continue;
        const struct cell *cells = counter->row.cells.items;
        struct spot spot = {.offset = address - start,
                            .has_offset = address >= start && member->rows == 1,
                            .place = place == NO_COLUMN ? NO_TEXT : cells[place].text,
                            .place_is_line = true};
        for (size_t i = 0; i < counter->measures.count; i++) {
            size_t column = counter->measures.items[i].count;
            uint64_t count = column == NO_COLUMN ? 0 : (uint64_t)cells[column].value;
            struct amount *left = &counter->left.items[i];
            if (!count || count > left->count)
                continue;
            double percent = left->percent * (double)count / (double)left->count;
            add(counter, &spot, i, (struct amount){count, count, percent});
            *left =
                (struct amount){left->count - count, left->count - count, left->percent - percent};
        }
    }
}

static struct spot spot_of(struct counter *counter, struct member_key *key)
{
    struct spot spot = {.place = key->place};
    spot.place_is_line =
        table_find_column(&counter->tally->table, ROLE_SOURCE_LINE, 0) != NO_COLUMN;
    struct span text = key->symbol.text, tail = key->tail;
    uint64_t address;
    if (span_take(&tail, "+0x"))
        spot.has_offset = span_to_number(span_take_while(&tail, is_hex), 16, &spot.offset);
    else if (key->symbol.form == FORM_PERF && span_take(&text, "0x") &&
             span_to_number(text, 16, &address))
        spot.has_offset = resolve_address(counter->input->resolver, key->symbol.image, address,
                                          ADDRESS_IN_FILE, &key->symbol.text, &spot.offset);
    return spot;
}

static void count_member(struct counter *counter, uint32_t id)
{
    const struct tally *tally = counter->tally;
    counter->key = tally_key(tally, id);
    if (counter->key.vanished)
        return;
    struct spot spot = spot_of(counter, &counter->key);
    counter->has_sample = false;
    counter->left.count = 0;
    ARRAY_EACH (measure, counter->measures)
        *ARRAY_PUSH(counter->left) = amount_of(tally, tally_values(tally, id), measure);
    if (tally->members.items[id].first_attached)
        count_details(counter, &tally->members.items[id]);
    for (size_t i = 0; i < counter->left.count; i++)
        add(counter, &spot, i, counter->left.items[i]);
    /* A row of zeros still has a symbol, which --stats counts.  */
    if (!counter->has_sample)
        batch_add_frame(&counter->batch, &counter->key.symbol, NULL);
}

bool text_input_count_tables(struct text_input *input)
{
    struct counter counter = {.input = input, .batch.profile = &input->samples, .fits = true};
    ARRAY_EACH (tally, input->tallies) {
        if (!tally->members.count || input->fault)
            continue;
        counter.tally = tally;
        *ARRAY_PUSH(input->samples.languages) = tally->table.dialect->language;
        find_measures(&counter);
        for (uint32_t id = 0; id < tally->members.count; id++)
            count_member(&counter, id);
        input->fault_line = tally->line_number;
        input->fault = tally->table.uncountable;
        if (!input->fault && !counter.measures.count)
            input->fault = "this table has no column of each symbol's own samples";
        if (!counter.fits)
            input->fault = "a count is negative, or the counts add up to more than 2^63";
    }
    batch_finish(&counter.batch);
    if (!input->fault && !input->samples.samples.count) {
        input->fault = "no samples found: the table is empty";
        input->fault_line = 0;
    }
    ARRAY_FREE(counter.measures);
    ARRAY_FREE(counter.left);
    row_free(&counter.row);
    return !input->fault;
}
