libcore_a_SOURCES += \
	src/builds/addresses.c \
	src/builds/image_name.c \
	src/builds/image_name.h \
	src/builds/map_choice.c \
	src/builds/map_choice.h \
	src/builds/map_search.c \
	src/builds/map_set.c \
	src/builds/map_set.h \
	src/builds/mapper.c \
	src/builds/mapper.h \
	src/builds/origin.c \
	src/builds/origin.h \
	src/builds/perf_tool.c \
	src/builds/perf_tool.h \
	src/builds/stale_maps.c \
	src/builds/stale_maps.h
