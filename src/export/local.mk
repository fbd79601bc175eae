libcore_a_SOURCES += \
	src/export/stats.c \
	src/export/stats.h \
	src/export/summary.c \
	src/export/write_folded.c \
	src/export/write_rows.c \
	src/export/writers.h
