libimage_a_SOURCES += \
	src/image/copy/debug_info.c \
	src/image/copy/debug_line.c \
	src/image/copy/dwarf_bytes.h \
	src/image/copy/mlton_frames.c \
	src/image/copy/named_copy.c \
	src/image/copy/named_copy.h \
	src/image/copy/old_units.c \
	src/image/copy/original.c \
	src/image/copy/original.h \
	src/image/copy/perf_cache.c \
	src/image/copy/plan.c \
	src/image/copy/plan.h \
	src/image/copy/sections.c \
	src/image/copy/sections.h \
	src/image/copy/symbol_table.c
