libcore_a_SOURCES += \
	src/copy/copy_lookup.c \
	src/copy/copy_lookup.h \
	src/copy/copy_names.c \
	src/copy/copy_names.h \
	src/copy/copy_symbols.c \
	src/copy/copy_symbols.h \
	src/copy/debug_info.c \
	src/copy/debug_line.c \
	src/copy/dwarf_bytes.h \
	src/copy/mlton_frames.c \
	src/copy/named_copy.c \
	src/copy/named_copy.h \
	src/copy/old_units.c \
	src/copy/perf_cache.c \
	src/copy/plan.c \
	src/copy/plan.h \
	src/copy/sections.c \
	src/copy/sections.h \
	src/copy/symbol_table.c
