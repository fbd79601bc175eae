/* How to leave a frame at each address of one file: by call frame information, by a frametable,
   or by MLton's own stack.  Each is worked out once, when a sample first needs it.  */
#ifndef MLFILT_UNWIND_CODE_RULES_H
#define MLFILT_UNWIND_CODE_RULES_H

#include "unwind/address_space.h"
#include "unwind/cfi.h"
#include "unwind/frame_sizes.h"
#include "unwind/mlton_stack.h"

struct code_rule {
    struct cfi_rule cfi;
    uint32_t frame_size;   /* from a frametable, at a return address */
    enum raise_step raise; /* at an interrupted instruction */
    bool is_false;         /* as a return address: it follows no call */
};

enum mlton_kind { MLTON_NONE, MLTON_NOT_KEPT, MLTON_KEPT };

struct code_rules {
    struct address_index addresses; /* each doubled, plus one for a return address */
    ARRAY(struct code_rule) rules;
    struct cfi_table cfi;
    frame_sizes frame_sizes;
    struct mlton_stack mlton;
    enum mlton_kind mlton_kind;
};

/* PC lies in MAPPING, which has a file.  Valid until the next call.  */
const struct code_rule *code_rule_at(const struct mapping *mapping, struct memory *memory,
                                     uint64_t pc, bool is_return_address);
/* The ML stack of MAPPING's file, or NULL if it has none that can be walked.  */
struct mlton_stack *code_rules_mlton(const struct mapping *mapping, struct memory *memory);
void code_rules_free(struct mapped_elf *file);

#endif
