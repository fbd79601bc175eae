libcore_a_SOURCES += \
	src/retable/groups.c \
	src/retable/groups.h \
	src/retable/tally.c \
	src/retable/tally.h \
	src/retable/tally_groups.c \
	src/retable/write_table.c
