" See :help mlannotate.

let s:list = 0
let s:profile = {}
let s:files = {}
let s:shown = []

" Run the list a:command, with no shell, and send its output to the file a:output.
" Gives its exit status and the lines of its standard error.
function! s:run(command, output) abort
  if !executable(a:command[0])
    return [127, [a:command[0] . ' is not on $PATH']]
  endif
  if has('nvim')
    let options = {'stdout_buffered': v:true, 'stderr_buffered': v:true}
    let options.stdin = 'null'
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

" Gives the profile, which is empty after a failure, and the messages.  With no profile among the
" arguments and nothing on its input, mlannotate takes the newer recording.
function! s:read(arguments) abort
  let [arguments, json] = [copy(a:arguments), tempname()]
  if empty(arguments) && !filereadable('ml.pprof') && !filereadable('perf.data')
    return [{}, ['There is no ml.pprof or perf.data in ' . getcwd()]]
  endif
  if get(arguments, -1, '') =~# '^-' && filereadable(arguments[-1])
    call insert(arguments, '--', -1)
  endif
  try
    let [status, messages] = s:run([get(g:, 'mlannotate_program', 'mlannotate'), '--to=json']
          \ + arguments, json)
    return [status == 0 ? json_decode(join(readfile(json))) : {}, messages]
  finally
    call delete(json)
  endtry
endfunction

" A heap or a wall recording goes by the lines that are charged.  A line may have samples of
" another event alone.
function! s:lines_of(file) abort
  return filter(copy(get(a:file, 'charged', a:file.lines)), {_, line -> line.percents[0] > 0})
endfunction

function! s:text_for(line, event) abort
  return has_key(a:line, 'amount')
        \ ? printf('%.2f%% (%s of %s) charged to %s', a:line.percents[0], a:line.amount, a:event,
        \          a:line.function)
        \ : printf('%.2f%% in %s, by %s', a:line.percents[0], a:line.function, a:line.resolution)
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
  highlight default link MlAnnotateTotal Comment
  highlight default link MlAnnotateHeat1 LineNr
  highlight default MlAnnotateHeat2 ctermfg=Black ctermbg=Green guifg=Black guibg=#ffefc0
  highlight default MlAnnotateHeat3 ctermfg=Black ctermbg=Yellow guifg=Black guibg=#ffb870
  highlight default MlAnnotateHeat4 ctermfg=White ctermbg=DarkRed guifg=White guibg=#c62f1c
endfunction

" Vim has had text beside a line since 9.0.0067.
function! s:place_totals(buffer, calls) abort
  let last = len(getbufline(a:buffer, 1, '$'))
  let totals = map(filter(copy(a:calls), {_, each -> each.line <= last}),
        \ {_, each -> [each.line, printf('  total %.2f%%', each.total.percent)]})
  if has('nvim')
    let space = nvim_create_namespace('mlannotate')
    call nvim_buf_clear_namespace(a:buffer, space, 0, -1)
    for [line, text] in totals
      call nvim_buf_set_extmark(a:buffer, space, line - 1, 0,
            \ {'virt_text': [[text, 'MlAnnotateTotal']]})
    endfor
  elseif has('textprop') && has('patch-9.0.0067')
    if empty(prop_type_get('mlannotate'))
      call prop_type_add('mlannotate', {'highlight': 'MlAnnotateTotal'})
    endif
    call prop_remove({'type': 'mlannotate', 'bufnr': a:buffer, 'all': 1})
    for [line, text] in totals
      call prop_add(line, 0, {'type': 'mlannotate', 'bufnr': a:buffer, 'text': text})
    endfor
  endif
endfunction

function! s:mark(buffer) abort
  if !has_key(s:files, a:buffer)
    return
  endif
  call sign_unplace('mlannotate', {'buffer': a:buffer})
  for line in s:lines_of(s:files[a:buffer])
    call sign_place(0, 'mlannotate', s:sign_for(line), a:buffer, {'lnum': line.line})
  endfor
  call s:place_totals(a:buffer, get(s:files[a:buffer], 'calls', []))
endfunction

function! s:loaded_buffers() abort
  return filter(map(keys(s:files), 'str2nr(v:val)'), 'bufloaded(v:val)')
endfunction

function! s:say(messages, highlight) abort
  execute 'echohl' a:highlight
  for message in a:messages
    echomsg message
  endfor
  echohl None
endfunction

" a:arguments are those of mlannotate, with any profile last.
function! mlannotate#show(arguments) abort
  if s:show(a:arguments)
    let s:shown = [getcwd(), copy(a:arguments)]
  endif
endfunction

function! s:show(arguments) abort
  let [profile, messages] = s:read(a:arguments)
  let [files, items, calls] = [{}, [], []]
  for file in get(profile, 'files', [])
    let buffer = bufadd(file.absolute)
    let files[buffer] = file
    for line in s:lines_of(file)
      call add(items, {'bufnr': buffer, 'lnum': line.line, 'col': line.column,
            \ 'percent': line.percents[0], 'text': s:text_for(line, profile.events[0].name)})
    endfor
    for each in get(file, 'calls', [])
      call add(calls, {'bufnr': buffer, 'lnum': each.line, 'col': each.column,
            \ 'percent': each.total.percent, 'text': printf('%.2f%% in total', each.total.percent)})
    endfor
  endfor
  let items = empty(items) ? calls : items
  if empty(items)
    call s:say(messages + (empty(profile) ? [] : ['No sample is on a source line']), 'ErrorMsg')
    return 0
  endif

  call mlannotate#clear()
  let [s:profile, s:files] = [profile, files]
  call s:define_highlights()
  augroup mlannotate
    autocmd ColorScheme * call s:define_highlights()
    autocmd BufReadPost * call s:mark(str2nr(expand('<abuf>')))
  augroup END
  for buffer in s:loaded_buffers()
    call s:mark(buffer)
  endfor
  call sort(items, {a, b -> (a.percent < b.percent) - (a.percent > b.percent)})
  call setqflist([], ' ', {'title': 'mlannotate ' . join(a:arguments), 'items': items})
  let s:list = getqflist({'id': 0}).id
  cfirst
  call s:say(messages, 'WarningMsg')
  return 1
endfunction

" A backslash quotes the next character, as in the names that completion gives.
function! s:words(text) abort
  let arguments = []
  call substitute(a:text, '\%(\\.\|\S\)\+', '\=len(add(arguments, submatch(0)))', 'g')
  call map(arguments, {_, word -> substitute(word, '^\~\ze/', '\=escape($HOME, "\\")', '')})
  return map(arguments, {_, word -> substitute(word, '\\\(.\)', '\1', 'g')})
endfunction

function! mlannotate#command(text) abort
  call mlannotate#show(s:words(a:text))
endfunction

" The options replace those of the last narrowing, and come after those of :MlAnnotate.
function! mlannotate#narrow(text) abort
  if empty(s:profile)
    return s:say(['No profile is shown; use :MlAnnotate'], 'ErrorMsg')
  endif
  let [folder, arguments] = [s:shown[0], copy(s:shown[1])]
  if folder !=# getcwd()
    return s:say(['The profile was read in ' . folder . '; go there first'], 'ErrorMsg')
  endif
  let is_dashed = get(arguments, -1, '') =~# '^-' && filereadable(arguments[-1])
  let at = index(arguments, '--') >= 0 ? index(arguments, '--') : len(arguments) - is_dashed
  call s:show(extend(arguments, s:words(a:text), at))
endfunction

function! mlannotate#options(start, ...) abort
  let events = map(copy(get(s:profile, 'events', [])), {_, event -> '--event=' . event.name})
  return filter(events + ['--time=', '--thread=', '--command=', '--focus=', '--hide='],
        \ {_, option -> stridx(option, a:start) == 0})
endfunction

" The functions of the nearest line at or above the cursor that the profile has.  There are none
" if another top-level definition starts in between.
function! s:definitions_at_cursor() abort
  let file = get(s:files, bufnr('%'), {'absolute': ''}).absolute
  let [nearest, found] = [0, []]
  for definition in filter(copy(s:profile.definitions), {_, each -> each.absolute ==# file})
    let line = max(filter([definition.line] + definition.own_lines, 'v:val <= line(".")'))
    if line > nearest
      let [nearest, found] = [line, [definition]]
    elseif line == nearest && line > 0
      call add(found, definition)
    endif
  endfor
  return match(getline(nearest + 1, '.'), '\C^\%(let\|and\|fun\|val\)\>') < 0 ? found : []
endfunction

function! s:item_for(caller, callee) abort
  let item = {'text': printf('%.2f%% %s calls %s', a:caller.total.percent, a:caller.name, a:callee)}
  if a:caller.absolute isnot v:null
    call extend(item, {'bufnr': bufadd(a:caller.absolute), 'lnum': a:caller.line})
  endif
  return item
endfunction

function! mlannotate#callers() abort
  if !has_key(s:profile, 'definitions')
    return s:say([empty(s:profile) ? 'No profile is shown; use :MlAnnotate'
          \ : 'The profile has no stacks; record with mlrecord'], 'ErrorMsg')
  endif
  let [names, items] = [[], []]
  for definition in s:definitions_at_cursor()
    call add(names, definition.name)
    let items += map(copy(definition.callers), {_, caller -> s:item_for(caller, definition.name)})
  endfor
  if empty(items)
    return s:say([empty(names) ? 'The function here is in no sample'
          \ : 'No sample has a caller of ' . join(names, ', ')], 'ErrorMsg')
  endif
  call setloclist(0, [], ' ', {'title': 'Callers of ' . join(names, ', '), 'items': items})
  lopen
endfunction

function! mlannotate#clear() abort
  for buffer in s:loaded_buffers()
    call s:place_totals(buffer, [])
  endfor
  let [s:profile, s:files] = [{}, {}]
  augroup mlannotate
    autocmd!
  augroup END
  call sign_unplace('mlannotate')
  if s:list
    call setqflist([], 'r', {'id': s:list, 'items': []})
  endif
  let s:list = 0
endfunction
