libcore_a_SOURCES += \
	src/sources/find_source.c \
	src/sources/find_source.h \
	src/sources/installed.c \
	src/sources/installed.h \
	src/sources/landmarks.c \
	src/sources/landmarks.h \
	src/sources/project.c \
	src/sources/project.h \
	src/sources/source_text.c \
	src/sources/source_text.h
