/* How to leave a frame at each address of one file: by call frame information, by a frametable,
   or by MLton's own stack.  Each is worked out once, when a sample first needs it.  */
#ifndef MLFILT_UNWIND_CODE_RULES_H
#define MLFILT_UNWIND_CODE_RULES_H

#include "unwind/address_space.h"
#include "unwind/cfi.h"
#include "unwind/mlton_stack.h"
#include "unwind/ocaml_stack.h"

struct code_rule {
    struct cfi_rule cfi;
    /* In place of that: the bytes to pop, of which the last are the return address.  */
    uint32_t frame_size;
    bool is_ml;          /* so it keeps no register for its caller */
    bool is_after_clone; /* so a new thread, whose %rax is 0, has no caller */
    uint8_t ocaml_step;  /* an enum ocaml_step */
    bool is_false;       /* as a return address: it follows no call */
};

enum mlton_kind { MLTON_NONE, MLTON_NOT_KEPT, MLTON_KEPT };

struct code_rules {
    struct address_index addresses; /* each doubled, plus one for a return address */
    ARRAY(struct code_rule) rules;
    struct cfi_table cfi;
    bool has_debug_frames, has_ocaml;
    frame_sizes frame_sizes;
    struct mlton_stack mlton;
    enum mlton_kind mlton_kind;
};

/* PC lies in MAPPING, which has a file.  Valid until the next call.  */
const struct code_rule *code_rule_at(const struct mapping *mapping, struct memory *memory,
                                     uint64_t pc, bool is_return_address);
/* For a RULE by %rbp at PC: how far the caller's stack pointer is above this frame's, by the
   function's prologue; or 0.  Arguments that were pushed for a call do not count.  */
uint64_t code_rule_fixed_size(const struct mapping *mapping, struct memory *memory, uint64_t pc,
                              const struct cfi_rule *rule);
/* The ML stack of MAPPING's file, or NULL if it has none that can be walked.  */
struct mlton_stack *code_rules_mlton(const struct mapping *mapping, struct memory *memory);
void code_rules_free(struct mapped_elf *file);

#endif
