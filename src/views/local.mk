libcore_a_SOURCES += \
	src/views/callgrind.c \
	src/views/change.c \
	src/views/change.h \
	src/views/folded.c \
	src/views/page/changes.c \
	src/views/page/data.c \
	src/views/page/markup.c \
	src/views/page/packing.c \
	src/views/page/page.h \
	src/views/page/samples.c \
	src/views/page/source.c \
	src/views/page/stacks.c \
	src/views/page/summary.c \
	src/views/page/table.c \
	src/views/page/write_html.c \
	src/views/phrases.c \
	src/views/phrases.h \
	src/views/quickfix.c \
	src/views/screen.c \
	src/views/screen.h \
	src/views/source/changes.c \
	src/views/source/listing.c \
	src/views/source/listing.h \
	src/views/source/wording.c \
	src/views/source/wording.h \
	src/views/source/write_copies.c \
	src/views/source/write_source.c \
	src/views/source/writers.h \
	src/views/source_json.c \
	src/views/table/changes.c \
	src/views/table/data.c \
	src/views/table/heading.c \
	src/views/table/heap.c \
	src/views/table/runners.c \
	src/views/table/text.c \
	src/views/table/view.h

# The page's parts are joined in this order, and compiled in as C strings.
PAGE_STYLE = \
	src/views/page/style/theme.css \
	src/views/page/style/layout.css \
	src/views/page/style/table.css \
	src/views/page/style/source.css \
	src/views/page/style/timeline.css \
	src/views/page/style/flame.css
PAGE_SCRIPT = \
	src/views/page/script/dom.js \
	src/views/page/script/data.js \
	src/views/page/script/amounts.js \
	src/views/page/script/matching.js \
	src/views/page/script/unpack.js \
	src/views/page/script/samples.js \
	src/views/page/script/stacks.js \
	src/views/page/script/tally.js \
	src/views/page/script/totals.js \
	src/views/page/script/lanes.js \
	src/views/page/script/narrowing.js \
	src/views/page/script/address.js \
	src/views/page/script/scroll.js \
	src/views/page/script/scope.js \
	src/views/page/script/timeline_draw.js \
	src/views/page/script/timeline.js \
	src/views/page/script/stretch.js \
	src/views/page/script/categories.js \
	src/views/page/script/cells.js \
	src/views/page/script/table_order.js \
	src/views/page/script/table.js \
	src/views/page/script/answer.js \
	src/views/page/script/calls.js \
	src/views/page/script/folds.js \
	src/views/page/script/highlight.js \
	src/views/page/script/gutters.js \
	src/views/page/script/source.js \
	src/views/page/script/runs.js \
	src/views/page/script/frames.js \
	src/views/page/script/zoom.js \
	src/views/page/script/flame_details.js \
	src/views/page/script/flame_draw.js \
	src/views/page/script/flame_search.js \
	src/views/page/script/flame.js \
	src/views/page/script/keys.js \
	src/views/page/script/main.js
PAGE_CONTROLS = src/views/page/controls.html
EXTRA_DIST += $(PAGE_STYLE) $(PAGE_SCRIPT) $(PAGE_CONTROLS) \
	src/views/page/script/tsconfig.json src/views/page/script/eslintrc.json
MOSTLYCLEANFILES = page.css.inc page.js.inc page.html.inc
AS_C_STRING = sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/'
page.css.inc: $(PAGE_STYLE)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_STYLE)) >$@
page.js.inc: $(PAGE_SCRIPT)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_SCRIPT)) >$@
page.html.inc: $(PAGE_CONTROLS)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_CONTROLS)) >$@
src/views/page/write_html.$(OBJEXT): page.css.inc page.js.inc page.html.inc
