" A profile of an OCaml or MLton program, in the quickfix list and the sign column.
if exists('g:loaded_mlannotate')
  finish
endif
let g:loaded_mlannotate = 1

command! -nargs=* -complete=file MlAnnotate call mlannotate#command(<q-args>)
command! -nargs=* -complete=customlist,mlannotate#options MlAnnotateNarrow
      \ call mlannotate#narrow(<q-args>)
command! -bar MlAnnotateCallers call mlannotate#callers()
command! -bar MlAnnotateClear call mlannotate#clear()
