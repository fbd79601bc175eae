if BUILD_MLRECORD
libcore_a_SOURCES += \
	src/record/clock.h \
	src/record/counter.c \
	src/record/counter.h \
	src/record/cpu_timer.c \
	src/record/cpu_timer.h \
	src/record/event_names.c \
	src/record/event_names.h \
	src/record/front.c \
	src/record/front.h \
	src/record/launch.c \
	src/record/launch.h \
	src/record/output.c \
	src/record/output.h \
	src/record/recording.c \
	src/record/recording.h \
	src/record/relay.c \
	src/record/relay.h \
	src/record/stops.c \
	src/record/stops.h \
	src/record/syscall_repair.c \
	src/record/syscall_repair.h \
	src/record/threads.c \
	src/record/threads.h \
	src/record/to_profile.c \
	src/record/to_profile.h \
	src/record/tracer.c \
	src/record/tracer.h
endif
