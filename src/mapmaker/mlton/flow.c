#include "mapmaker/mlton/flow.h"

#include "base/limits.h"
#include "mapmaker/mlton/token.h"

struct walk {
    struct flow *flow;
    struct dump *dump;
    /* It stands for the empty stack, which a tail call leaves, and is the first of the
       function's frames.  */
    uint32_t base;
};

void flow_add_block(struct flow *flow, uint32_t label)
{
    ARRAY_REACH(flow->block_of_label, label);
    flow->block_of_label.items[label] = (uint32_t)flow->blocks.count;
    *ARRAY_PUSH(flow->blocks) = (struct flow_block){
        .label = label,
        .first_step = (uint32_t)flow->steps.count,
        .first_successor = (uint32_t)flow->successors.count,
        .top = NO_ID,
    };
}

void flow_add_step(struct flow *flow, uint32_t step)
{
    *ARRAY_PUSH(flow->steps) = step;
    ARRAY_LAST(flow->blocks).step_count++;
}

void flow_add_token(struct flow *flow, uint32_t token)
{
    flow_add_step(flow, STEP_TOKEN);
    flow_add_step(flow, token);
}

void flow_add_successor(struct flow *flow, uint32_t label)
{
    *ARRAY_PUSH(flow->successors) = label;
    ARRAY_LAST(flow->blocks).successor_count++;
}

static uint32_t enter(const struct walk *walk, uint32_t top, uint32_t source)
{
    struct dump *dump = walk->dump;
    const struct dump_source *sources = dump->sources.all.items;
    struct dump_frame *below = &dump->frames.items[top];
    if (below->source == NO_ID)
        below->source = source;

    uint32_t id = (uint32_t)dump->frames.count;
    struct dump_frame frame = {
        .source = source,
        .below = top,
        .caller = sources[below->source].is_branch ? below->caller : top,
        .owner = sources[source].is_basis ? below->owner : id,
        .depth = below->depth + 1,
    };
    if (top == walk->base && source == below->source) {
        frame.caller = NO_ID;
        frame.owner = id;
    }
    *ARRAY_PUSH(dump->frames) = frame;
    return id;
}

static void count_statement(const struct walk *walk, uint32_t owner)
{
    struct flow *flow = walk->flow;
    ARRAY_REACH(flow->tallies, owner - walk->base);
    if (flow->tallies.items[owner - walk->base]++ == 0)
        *ARRAY_PUSH(flow->owners) = owner;
}

static uint32_t function_source(const struct dump *dump, uint32_t frame)
{
    return dump->frames.items[dump_function_frame(dump, frame)].source;
}

/* Give the block to whoever has most of its statements, and clear the tallies.  */
static void elect_owner(const struct walk *walk, struct block *block)
{
    struct flow *flow = walk->flow;
    uint32_t most = 0;
    ARRAY_EACH (owner, flow->owners) {
        uint32_t *tally = &flow->tallies.items[*owner - walk->base];
        if (*tally > most) {
            most = *tally;
            block->frame = *owner;
        }
        block->weight += *tally;
        block->is_mixed |= function_source(walk->dump, *owner) !=
                           function_source(walk->dump, flow->owners.items[0]);
        *tally = 0;
    }
    flow->owners.count = 0;
}

static void add_statement(struct dump *dump, uint32_t token, uint32_t top)
{
    if (dump->keeps_statements)
        *ARRAY_PUSH(dump->statements) =
            (struct dump_statement){token, dump->frames.items[top].owner};
}

/* A label that is returned to is still part of the call: a stack has it for the caller.  Any
   other belongs with the block's first statement, that of FIRST_OWNER.  */
static void end_statements(struct dump *dump, struct block *block, uint32_t first_owner)
{
    struct dump_statement *start = &dump->statements.items[block->first_statement];
    if (!block->follows_call)
        start->frame = first_owner;
    bool is_uniform = true;
    for (const struct dump_statement *next = start; next <= &ARRAY_LAST(dump->statements); next++)
        is_uniform &= next->frame == start->frame;
    if (is_uniform)
        dump->statements.count = block->first_statement + 1;
    block->statement_count = (uint32_t)dump->statements.count - block->first_statement;
}

/* Gives the frame at the block's end, or NO_ID past LIMIT_INLINING.  */
static uint32_t run_block(const struct walk *walk, const struct flow_block *from)
{
    struct dump *dump = walk->dump;
    uint32_t top = from->top, deepest = top;
    struct block *block = &dump->blocks.items[from->label];
    block->first_statement = (uint32_t)dump->statements.count;
    add_statement(dump, TOKEN_START, top);
    for (uint32_t i = 0; i < from->step_count; i++) {
        uint32_t step = walk->flow->steps.items[from->first_step + i];
        if (step == STEP_CODE) {
            count_statement(walk, dump->frames.items[top].owner);
        } else if (step == STEP_TOKEN) {
            add_statement(dump, walk->flow->steps.items[from->first_step + ++i], top);
        } else if (step == STEP_LEAVE) {
            top = dump->frames.items[top].below;
        } else {
            top = enter(walk, top, step);
            if (dump->frames.items[top].depth > LIMIT_INLINING)
                return NO_ID;
            if (dump->frames.items[top].depth > dump->frames.items[deepest].depth)
                deepest = top;
        }
    }
    block->frame = dump->frames.items[deepest].owner;
    if (dump->keeps_statements)
        end_statements(dump, block,
                       walk->flow->owners.count ? walk->flow->owners.items[0] : block->frame);
    elect_owner(walk, block);
    return top;
}

static void reach(struct flow *flow, uint32_t label, uint32_t top)
{
    uint32_t index = flow->block_of_label.items[label];
    if (flow->blocks.items[index].top != NO_ID)
        return;
    flow->blocks.items[index].top = top;
    *ARRAY_PUSH(flow->queue) = index;
}

bool flow_walk(struct flow *flow, struct dump *dump)
{
    struct walk walk = {flow, dump, (uint32_t)dump->frames.count};
    *ARRAY_PUSH(dump->frames) = (struct dump_frame){
        .source = NO_ID, .below = walk.base, .caller = NO_ID, .owner = walk.base, .depth = 1};
    ARRAY_LAST(dump->functions).frame = walk.base;

    reach(flow, flow->start, walk.base);
    for (size_t next = 0; next < flow->queue.count; next++) {
        const struct flow_block *block = &flow->blocks.items[flow->queue.items[next]];
        uint32_t top = run_block(&walk, block);
        if (top == NO_ID)
            return false;
        for (uint32_t i = 0; i < block->successor_count; i++)
            reach(flow, flow->successors.items[block->first_successor + i], top);
    }
    flow->blocks.count = flow->steps.count = flow->successors.count = flow->queue.count = 0;
    return true;
}

void flow_free(struct flow *flow)
{
    ARRAY_FREE(flow->blocks);
    ARRAY_FREE(flow->steps);
    ARRAY_FREE(flow->successors);
    ARRAY_FREE(flow->block_of_label);
    ARRAY_FREE(flow->queue);
    ARRAY_FREE(flow->tallies);
    ARRAY_FREE(flow->owners);
}
