" See :help mlannotate.

let s:list = 0

" Run the list a:command, with no shell, and send its output to the file a:output.
" Gives its exit status and the lines of its standard error.
function! s:run(command, output) abort
  if !executable(a:command[0])
    return [127, [a:command[0] . ' is not on $PATH']]
  endif
  if has('nvim')
    let options = {'stdout_buffered': v:true, 'stderr_buffered': v:true}
    let status = jobwait([jobstart(a:command, options)])[0]
    call writefile(get(options, 'stdout', []), a:output, 'b')
    return [status, filter(get(options, 'stderr', []), '!empty(v:val)')]
  endif
  let errors = tempname()
  let job = job_start(a:command, {'in_io': 'null', 'out_io': 'file', 'out_name': a:output,
        \ 'err_io': 'file', 'err_name': errors})
  try
    while job_status(job) ==# 'run'
      sleep 10m
    endwhile
    return [job_info(job).exitval, readfile(errors)]
  finally
    call job_stop(job)
    call delete(errors)
  endtry
endfunction

function! s:is_recording(file) abort
  return filereadable(a:file) && get(readfile(a:file, 'b', 1), 0, '') =~# '^PERFILE2'
endfunction

" Gives the profile, which is empty after a failure, and the messages.
function! s:read(arguments) abort
  let [report, script, json] = [a:arguments[-1], tempname(), tempname()]
  try
    if s:is_recording(report)
      let [status, messages] = s:run(['perf', 'script', '--no-demangle', '-i', report], script)
      if status != 0
        return [{}, messages]
      endif
      let report = script
    endif
    let [status, messages] = s:run([get(g:, 'mlannotate_program', 'mlannotate')]
          \ + a:arguments[:-2] + ['--to=json', '--', report], json)
    return [status == 0 ? json_decode(join(readfile(json))) : {}, messages]
  finally
    call delete(script)
    call delete(json)
  endtry
endfunction

" A sign has room for two characters.
function! s:sign_for(line) abort
  let percent = a:line.percents[0]
  let text = percent >= 99.5 ? '99' : percent >= 0.95 ? printf('%2.0f', percent)
        \ : printf('.%.0f', percent * 10)
  let name = printf('MlAnnotate%d_%s', a:line.heat, trim(text))
  call sign_define(name, {'text': text, 'texthl': 'MlAnnotateHeat' . a:line.heat})
  return name
endfunction

function! s:define_highlights() abort
  highlight default link MlAnnotateHeat1 LineNr
  highlight default MlAnnotateHeat2 ctermfg=Black ctermbg=Green guifg=Black guibg=#ffefc0
  highlight default MlAnnotateHeat3 ctermfg=Black ctermbg=Yellow guifg=Black guibg=#ffb870
  highlight default MlAnnotateHeat4 ctermfg=White ctermbg=DarkRed guifg=White guibg=#c62f1c
endfunction

function! s:place_signs(buffer) abort
  call sign_unplace('mlannotate', {'buffer': a:buffer})
  for line in get(s:lines, a:buffer, [])
    call sign_place(0, 'mlannotate', s:sign_for(line), a:buffer, {'lnum': line.line})
  endfor
endfunction

function! s:say(messages, highlight) abort
  execute 'echohl' a:highlight
  for message in a:messages
    echomsg message
  endfor
  echohl None
endfunction

" a:arguments are those of mlannotate, with the report last.
function! mlannotate#show(arguments) abort
  let [profile, messages] = s:read(a:arguments)
  let [lines, items] = [{}, []]
  for file in get(profile, 'files', [])
    let buffer = bufadd(file.absolute)
    let lines[buffer] = file.lines
    for line in file.lines
      call add(items, {'bufnr': buffer, 'lnum': line.line, 'col': line.column,
            \ 'percent': line.percents[0],
            \ 'text': printf('%.2f%% in %s, by %s', line.percents[0], line.function,
            \                line.resolution)})
    endfor
  endfor
  if empty(items)
    call s:say(messages + (empty(profile) ? [] : ['No sample is on a source line']), 'ErrorMsg')
    return
  endif

  call mlannotate#clear()
  let s:lines = lines
  call s:define_highlights()
  augroup mlannotate
    autocmd ColorScheme * call s:define_highlights()
    autocmd BufReadPost * call s:place_signs(str2nr(expand('<abuf>')))
  augroup END
  for buffer in filter(map(keys(lines), 'str2nr(v:val)'), 'bufloaded(v:val)')
    call s:place_signs(buffer)
  endfor
  call sort(items, {a, b -> (a.percent < b.percent) - (a.percent > b.percent)})
  call setqflist([], ' ', {'title': 'mlannotate ' . join(a:arguments), 'items': items})
  let s:list = getqflist({'id': 0}).id
  cfirst
  call s:say(messages, 'WarningMsg')
endfunction

" A backslash quotes the next character, as in the names that completion gives.
function! mlannotate#command(text) abort
  let arguments = []
  call substitute(a:text, '\%(\\.\|\S\)\+', '\=len(add(arguments, submatch(0)))', 'g')
  call map(arguments, {_, word -> substitute(word, '^\~\ze/', '\=escape($HOME, "\\")', '')})
  call mlannotate#show(map(arguments, {_, word -> substitute(word, '\\\(.\)', '\1', 'g')}))
endfunction

function! mlannotate#clear() abort
  augroup mlannotate
    autocmd!
  augroup END
  call sign_unplace('mlannotate')
  if s:list
    call setqflist([], 'r', {'id': s:list, 'items': []})
  endif
  let s:list = 0
endfunction
