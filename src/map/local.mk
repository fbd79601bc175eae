libcore_a_SOURCES += \
	src/map/entry.h \
	src/map/entry_read.c \
	src/map/entry_run.c \
	src/map/entry_run.h \
	src/map/entry_write.c \
	src/map/map.c \
	src/map/map.h \
	src/map/map_read.c \
	src/map/rule.c \
	src/map/rule.h
