libcore_a_SOURCES += \
	src/formats/dialects.h \
	src/formats/folded.c \
	src/formats/folded.h \
	src/formats/gprof.c \
	src/formats/last_line.c \
	src/formats/last_line.h \
	src/formats/line.c \
	src/formats/line.h \
	src/formats/mlprof.c \
	src/formats/number.c \
	src/formats/number.h \
	src/formats/opreport.c \
	src/formats/opreport_xml.c \
	src/formats/opreport_xml.h \
	src/formats/perf.h \
	src/formats/perf_annotate.c \
	src/formats/perf_cells.c \
	src/formats/perf_chain.c \
	src/formats/perf_events.c \
	src/formats/perf_heading.c \
	src/formats/perf_infer.c \
	src/formats/perf_report.c \
	src/formats/perf_script.c \
	src/formats/perf_script.h \
	src/formats/perf_script_header.c \
	src/formats/table.c \
	src/formats/table.h
