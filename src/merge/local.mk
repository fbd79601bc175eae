libcore_a_SOURCES += \
	src/merge/export.h \
	src/merge/groups.c \
	src/merge/groups.h \
	src/merge/rows.c \
	src/merge/rows.h \
	src/merge/stats.c \
	src/merge/stats.h \
	src/merge/summary.c \
	src/merge/table_rows.c \
	src/merge/tally.c \
	src/merge/tally.h \
	src/merge/tally_groups.c \
	src/merge/write_table.c
