libcore_a_SOURCES += \
	src/export/export.h \
	src/export/folded.c \
	src/export/rows.c \
	src/export/rows.h \
	src/export/stats.c \
	src/export/stats.h \
	src/export/summary.c \
	src/export/table_rows.c
