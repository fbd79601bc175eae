#include "mapmaker/instructions.h"

#include "base/bytes.h"

enum { REX_W = 0x48, MOV = 0x8b, LEA = 0x8d, MOV_IMMEDIATE = 0xc7 };

typedef bool instruction_matcher(const struct code_scan *scan, uint64_t *out);

struct code_scan code_scan_of(struct binary *binary, uint64_t address, uint64_t size)
{
    bool is_known = binary->is_64_bit && !binary->is_big_endian &&
                    (binary->machine == EM_X86_64 || binary->machine == EM_AARCH64);
    struct span code = is_known ? span_head(binary_bytes_at(binary, address), size) : NO_TEXT;
    return (struct code_scan){binary, code, address, 0};
}

static uint32_t word_at(const struct code_scan *scan, size_t offset)
{
    return (uint32_t)int32_at(scan->rest.ptr + offset);
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static uint64_t table_entry(const struct code_scan *scan, uint64_t address)
{
    const struct binary_section *section = binary_section_at(scan->binary, address);
    return section && section->is_offset_table ? binary_pointer_at(scan->binary, address) : 0;
}

/* A "mov" from the offset table, or the "lea" or immediate "mov" that a linker makes of it.  */
static bool x86_address(const struct code_scan *scan, uint64_t *out)
{
    enum { LENGTH = 7 };
    const unsigned char *code = (const unsigned char *)scan->rest.ptr;
    if ((code[0] & 0xfa) != REX_W || scan->rest.len < LENGTH)
        return false;
    *out = sign_extend(word_at(scan, 3), 32);
    if (code[1] == MOV_IMMEDIATE)
        return (code[2] & 0xf8) == 0xc0;
    if ((code[1] != LEA && code[1] != MOV) || (code[2] & 0xc7) != 5)
        return false;
    *out += scan->address + LENGTH;
    return code[1] == LEA || (*out = table_entry(scan, *out)) != 0;
}

/* An "adrp", and then an "add" or an "ldr" on its register.  */
static bool arm_address(const struct code_scan *scan, uint64_t *out)
{
    enum { ADD = 0x244, LDR = 0x3e5, PAGE_BITS = 12, IN_PAGE = 0xfff };
    if (scan->rest.len < 8)
        return false;
    uint32_t first = word_at(scan, 0), second = word_at(scan, 4);
    if ((first & 0x9f000000) != 0x90000000 || (second >> 5 & 31) != (first & 31))
        return false;
    uint64_t pages = sign_extend((first >> 5 & 0x7ffff) << 2 | (first >> 29 & 3), 21);
    uint64_t page = ((scan->address >> PAGE_BITS) + pages) << PAGE_BITS;
    uint64_t offset = second >> 10 & IN_PAGE;
    *out = second >> 22 == LDR ? table_entry(scan, page + offset * 8) : page + offset;
    return second >> 22 == ADD || (second >> 22 == LDR && *out);
}

static bool x86_call(const struct code_scan *scan, uint64_t *out)
{
    enum { LENGTH = 5, CALL = 0xe8, JMP = 0xe9 };
    int operation = span_at(scan->rest, 0);
    if ((operation != CALL && operation != JMP) || scan->rest.len < LENGTH)
        return false;
    *out = scan->address + LENGTH + sign_extend(word_at(scan, 1), 32);
    return true;
}

/* A "b" or a "bl".  */
static bool arm_call(const struct code_scan *scan, uint64_t *out)
{
    if (scan->rest.len < 4 || (word_at(scan, 0) & 0x7c000000) != 0x14000000)
        return false;
    *out = scan->address + sign_extend(word_at(scan, 0), 26) * 4;
    return true;
}

/* Skip the bytes at which x86_address cannot match, sixteen at a time.  Without this, mlmap takes
   a tenth longer on the OCaml compiler.  */
static void skip_to_x86_address(struct code_scan *scan)
{
    typedef unsigned char bytes __attribute__((vector_size(16)));
    size_t at = 0;
    for (; at + sizeof(bytes) + 2 <= scan->rest.len; at += sizeof(bytes)) {
        bytes prefix, operation, operands;
        memcpy(&prefix, scan->rest.ptr + at, sizeof prefix);
        memcpy(&operation, scan->rest.ptr + at + 1, sizeof operation);
        memcpy(&operands, scan->rest.ptr + at + 2, sizeof operands);
        bytes hits = (bytes)(((prefix & 0xfa) == REX_W) &
                             (((operands & 0xc7) == 5) |
                              ((operation == MOV_IMMEDIATE) & ((operands & 0xf8) == 0xc0))));
        uint64_t halves[2];
        memcpy(halves, &hits, sizeof halves);
        if (halves[0] | halves[1]) {
            at += (halves[0] ? 0U : 8U) +
                  (unsigned)__builtin_ctzll(le64toh(halves[0] ? halves[0] : halves[1])) / 8;
            break;
        }
    }
    scan->rest = span_from(scan->rest, at);
    scan->address += at;
}

static inline bool next_match(struct code_scan *scan, instruction_matcher *matches, size_t step,
                              uint64_t *out)
{
    bool found = false;
    while (!found && scan->rest.len) {
        if (matches == x86_address)
            skip_to_x86_address(scan);
        found = matches(scan, out);
        scan->found_at = scan->address;
        scan->rest = span_from(scan->rest, step);
        scan->address += step;
    }
    return found;
}

bool code_next_address(struct code_scan *scan, uint64_t *address)
{
    return scan->binary->machine == EM_X86_64 ? next_match(scan, x86_address, 1, address)
                                              : next_match(scan, arm_address, 4, address);
}

bool code_next_call(struct code_scan *scan, uint64_t *target)
{
    return scan->binary->machine == EM_X86_64 ? next_match(scan, x86_call, 1, target)
                                              : next_match(scan, arm_call, 4, target);
}
