libcore_a_SOURCES += \
	src/profile/count_tables.c \
	src/profile/input.c \
	src/profile/input.h \
	src/profile/name_locations.c \
	src/profile/pattern.c \
	src/profile/pattern.h \
	src/profile/perf_data.c \
	src/profile/perf_data.h \
	src/profile/perf_mappings.c \
	src/profile/perf_mappings.h \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/report.c \
	src/profile/report.h \
	src/profile/stack_builder.c \
	src/profile/stack_builder.h \
	src/profile/stack_reader.c \
	src/profile/stack_reader.h \
	src/profile/strays.c \
	src/profile/strays.h \
	src/profile/transform.c \
	src/profile/transform.h \
	src/profile/uncountable.c \
	src/profile/uncountable.h
