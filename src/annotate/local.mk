bin_PROGRAMS += mlannotate
mlannotate_SOURCES = src/cli/mlannotate.c \
	src/annotate/annotation.c src/annotate/annotation.h \
	src/annotate/collect.c \
	src/annotate/line_costs.c \
	src/annotate/listing.c src/annotate/listing.h \
	src/annotate/marks.c \
	src/annotate/page/data.c src/annotate/page/markup.c src/annotate/page/page.h \
	src/annotate/page/rows.c src/annotate/page/source.c src/annotate/page/stacks.c \
	src/annotate/page/summary.c src/annotate/page/table.c \
	src/annotate/place.c \
	src/annotate/wording.c src/annotate/wording.h \
	src/annotate/write_callgrind.c src/annotate/write_html.c src/annotate/write_json.c \
	src/annotate/write_quickfix.c src/annotate/write_source.c src/annotate/write_tree.c \
	src/annotate/steps.h src/annotate/writers.h
mlannotate_LDADD = $(STUDY_LIBS) -lpcre2-8

# The page's parts are joined in this order, and compiled in as C strings.
PAGE_STYLE = \
	src/annotate/page/style/theme.css \
	src/annotate/page/style/layout.css \
	src/annotate/page/style/table.css \
	src/annotate/page/style/source.css \
	src/annotate/page/style/flame.css
PAGE_SCRIPT = \
	src/annotate/page/script/dom.js \
	src/annotate/page/script/data.js \
	src/annotate/page/script/amounts.js \
	src/annotate/page/script/address.js \
	src/annotate/page/script/scroll.js \
	src/annotate/page/script/events.js \
	src/annotate/page/script/table.js \
	src/annotate/page/script/calls.js \
	src/annotate/page/script/folds.js \
	src/annotate/page/script/highlight.js \
	src/annotate/page/script/source.js \
	src/annotate/page/script/stacks.js \
	src/annotate/page/script/runs.js \
	src/annotate/page/script/frames.js \
	src/annotate/page/script/flame_details.js \
	src/annotate/page/script/flame_draw.js \
	src/annotate/page/script/flame.js \
	src/annotate/page/script/keys.js \
	src/annotate/page/script/main.js
PAGE_CONTROLS = src/annotate/page/controls.html
EXTRA_DIST += $(PAGE_STYLE) $(PAGE_SCRIPT) $(PAGE_CONTROLS) \
	src/annotate/page/script/tsconfig.json src/annotate/page/script/eslintrc.json
MOSTLYCLEANFILES = page.css.inc page.js.inc page.html.inc
AS_C_STRING = sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/'
page.css.inc: $(PAGE_STYLE)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_STYLE)) >$@
page.js.inc: $(PAGE_SCRIPT)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_SCRIPT)) >$@
page.html.inc: $(PAGE_CONTROLS)
	$(AM_V_GEN)(cd $(srcdir) && $(AS_C_STRING) $(PAGE_CONTROLS)) >$@
$(mlannotate_OBJECTS): page.css.inc page.js.inc page.html.inc

emacslispdir = $(datadir)/emacs/site-lisp
dist_emacslisp_DATA = contrib/emacs/mlannotate.el

# One folder, to add to 'runtimepath' in Vim or Neovim.
vimplugindir = $(pkgdatadir)/vim/plugin
dist_vimplugin_DATA = contrib/vim/plugin/mlannotate.vim
vimautoloaddir = $(pkgdatadir)/vim/autoload
dist_vimautoload_DATA = contrib/vim/autoload/mlannotate.vim
vimhelpdir = $(pkgdatadir)/vim/doc
dist_vimhelp_DATA = contrib/vim/doc/mlannotate.txt

vscodedir = $(pkgdatadir)/vscode
dist_vscode_DATA = contrib/vscode/tasks.json
