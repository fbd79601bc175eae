libcore_a_SOURCES += \
	src/read/count_tables.c \
	src/read/folded_stacks.c \
	src/read/folded_stacks.h \
	src/read/input.c \
	src/read/input.h \
	src/read/perf_data.c \
	src/read/perf_data.h \
	src/read/perf_mappings.c \
	src/read/perf_mappings.h \
	src/read/script_run.c \
	src/read/script_run.h \
	src/read/stack_builder.c \
	src/read/stack_builder.h \
	src/read/stack_reader.c \
	src/read/stack_reader.h \
	src/read/strays.c \
	src/read/strays.h \
	src/read/text_input.c \
	src/read/text_input.h \
	src/read/uncountable.c \
	src/read/uncountable.h
