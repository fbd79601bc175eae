#include "read/uncountable.h"

#define TO_FOLDED ", which is not read; convert it to folded stacks, as FlameGraph's scripts do"
#define TO_PPROF ", which is not read; convert it with pprof -proto"

/* Text that has symbols or numbers but no samples to add.  */
static const struct {
    const char *sign, *advice;
} signs[] = {
    {"PerfTop:", "perf top repeats its rows in every frame; use perf record and perf report"},
    {"samples|", "this summary has no symbols; run opreport -l"},
    {"<profile ", "opreport's XML cannot be added up; run opreport -l without --xml"},
    {"Command line: opannotate", "opannotate's listing cannot be added up; run opreport -l"},
    {"Disassembly of", "a disassembly cannot be added up; use perf report or perf script"},
    {"index % time", "a call graph cannot be added up; run gprof -p for the flat profile"},
    {"creator: callgrind", "callgrind's files cannot be added up; pass them through plain mlfilt"},
    {"\tSymbol Name", "this is a call tree from Instruments" TO_FOLDED},
    {"Analysis of sampling ", "this is a report of macOS's sample" TO_FOLDED},
    {"heap profile: ", "this is a heap profile in gperftools' or Go's old text" TO_PPROF},
    {"--- contention", "this is a contention profile in Go's old text" TO_PPROF},
    {"--- mutex:", "this is a mutex profile in Go's old text" TO_PPROF},
    {"goroutine profile: total", "this is a goroutine profile in Go's old text" TO_PPROF},
    {"mem_heap_B=", "this is a file of massif's, which has no samples; use ms_print"},
    {"desc: I1 cache:", "cachegrind's files cannot be added up; pass them through plain mlfilt"},
    {"--------------------------------------------------------------------------",
     "a call graph or a listing cannot be added up; pass it through plain mlfilt, or use opreport "
     "-l or perf report"},
};

static const char utf16[] = "this text is UTF-16; pipe it through iconv -f UTF-16 -t UTF-8";
static const char utf32[] = "this text is UTF-32; pipe it through iconv -f UTF-32 -t UTF-8";

static const char gperftools[] = "this is a CPU profile in gperftools' binary format" TO_PPROF;
static const char json[] =
    "this is JSON, as speedscope, Firefox and Chrome keep profiles, which is "
    "not read; give the recording that it was made from, or folded stacks";

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *magic;
    size_t length;
    const char *advice;
} encodings[] = {
    {MAGIC("\x1f\x8b"), "this is compressed with gzip; pipe it through zcat"},
    {MAGIC("\x1f\x9d"), "this is compressed; pipe it through zcat"},
    {MAGIC("PK\3\4"), "this is a zip archive; pipe it through zcat, or use unzip -p"},
    {MAGIC("BZh"), "this is compressed with bzip2; pipe it through bzcat"},
    {MAGIC("\3757zXZ"), "this is compressed with xz; pipe it through xzcat"},
    {MAGIC("\x28\xb5\x2f\xfd"), "this is compressed with zstd; pipe it through zstdcat"},
    {MAGIC("\x04\x22\x4d\x18"), "this is compressed with lz4; pipe it through lz4cat"},
    {MAGIC("\xff\xfe\0\0"), utf32},
    {MAGIC("\0\0\xfe\xff"), utf32},
    {MAGIC("\xff\xfe"), utf16},
    {MAGIC("\xfe\xff"), utf16},
    {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0"), gperftools},
    {MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"), gperftools},
    {MAGIC("gmon\1"), "this is a gmon.out; give the output of gprof -p PROGRAM gmon.out"},
    {MAGIC("MLton prof\n"), "this is an mlmon.out; give the output of mlprof PROGRAM mlmon.out"},
    {MAGIC("\xc1\x1f\xfc\xc1"), "this is a trace in CTF, as memtrace writes, which is not read"},
    {MAGIC("FLR\0"), "this is a Java Flight Recorder file, which is not read"},
    {MAGIC("\x10\0\x04\x46\x78\x54\x16"),
     "this is a Fuchsia trace, which is not read; open it in Perfetto"},
    {MAGIC("\177ELF"),
     "this is a program, and no profile; record it with mlrecord, or give it after -e"},
};

/* In UTF-16, every other byte of ASCII is 0.  */
static bool alternates(struct span text, size_t first_zero)
{
    enum { ENOUGH = 4 };
    for (size_t i = 0; i < ENOUGH; i++)
        if (span_at(text, i) < 0 || (span_at(text, i) == 0) != (i % 2 == first_zero))
            return false;
    return true;
}

static bool is_opening_of_json(int c)
{
    return is_one_of(c, "[{ \t\r\n");
}

const char *uncountable_encoding(struct span start)
{
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        struct span magic = {encodings[i].magic, encodings[i].length};
        if (span_equal(span_head(start, magic.len), magic))
            return encodings[i].advice;
    }
    struct span rest = span_without_bom(start);
    struct span opening = span_take_while(&rest, is_opening_of_json);
    if (span_find(opening, '{') && (!rest.len || span_starts(rest, "\"")))
        return json;
    if (alternates(start, 1))
        return "this text is UTF-16; pipe it through iconv -f UTF-16LE -t UTF-8";
    if (alternates(start, 0))
        return "this text is UTF-16; pipe it through iconv -f UTF-16BE -t UTF-8";
    return NULL;
}

const char *uncountable_line(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (span_search(text, signs[i].sign))
            return signs[i].advice;
    return NULL;
}
