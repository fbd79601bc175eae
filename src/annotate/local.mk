bin_PROGRAMS += mlannotate
mlannotate_SOURCES = src/cli/mlannotate.c \
	src/annotate/annotation.c src/annotate/annotation.h \
	src/annotate/collect.c \
	src/annotate/line_costs.c \
	src/annotate/listing.c src/annotate/listing.h \
	src/annotate/marks.c \
	src/annotate/place.c \
	src/annotate/wording.c src/annotate/wording.h \
	src/annotate/write_callgrind.c src/annotate/write_html.c src/annotate/write_json.c \
	src/annotate/write_quickfix.c src/annotate/write_source.c src/annotate/write_tree.c \
	src/annotate/steps.h src/annotate/writers.h
mlannotate_LDADD = $(STUDY_LIBS) -lpcre2-8

# The page's style and script are compiled in, as C strings.
EXTRA_DIST += src/annotate/page.css src/annotate/page.js
MOSTLYCLEANFILES = page.css.inc page.js.inc
AS_C_STRING = $(AM_V_GEN)sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/'
page.css.inc: src/annotate/page.css
	$(AS_C_STRING) $(srcdir)/src/annotate/page.css >$@
page.js.inc: src/annotate/page.js
	$(AS_C_STRING) $(srcdir)/src/annotate/page.js >$@
$(mlannotate_OBJECTS): page.css.inc page.js.inc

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
