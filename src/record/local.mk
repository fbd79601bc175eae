if BUILD_MLRECORD
noinst_LIBRARIES += librecord.a
librecord_a_SOURCES = \
	src/image/address_index.c src/image/address_index.h \
	src/image/frame_sizes.c src/image/frame_sizes.h \
	src/image/memory.c src/image/memory.h \
	src/image/mlton/stack.c src/image/mlton/stack.h \
	src/record/address_space.c src/record/address_space.h \
	src/record/cfi.c src/record/cfi.h \
	src/record/code_rules.c src/record/code_rules.h \
	src/record/counter.c src/record/counter.h \
	src/record/cpu_timer.c src/record/cpu_timer.h \
	src/record/event_names.c src/record/event_names.h \
	src/record/front.c src/record/front.h \
	src/record/launch.c src/record/launch.h \
	src/record/mapped_file.c src/record/mapped_file.h \
	src/record/output.c src/record/output.h \
	src/record/proc.c src/record/proc.h \
	src/record/recording.c src/record/recording.h \
	src/record/relay.c src/record/relay.h \
	src/record/stops.c src/record/stops.h \
	src/record/symbols.c src/record/symbols.h \
	src/record/syscall_repair.c src/record/syscall_repair.h \
	src/record/threads.c src/record/threads.h \
	src/record/to_profile.c src/record/to_profile.h \
	src/record/tracer.c src/record/tracer.h \
	src/record/unwind.c src/record/unwind.h \
	src/record/clock.h

bin_PROGRAMS += mlrecord
mlrecord_SOURCES = src/cli/mlrecord.c
mlrecord_LDADD = librecord.a libimage.a -ldw -lelf $(PPROF_LIBS) -lpcre2-8
endif
