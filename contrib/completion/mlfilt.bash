# shellcheck shell=bash
# Completion for mlfilt's programs.  It uses the bash-completion package.

_mlfilt_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_mlfilt() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split program=${1##*/}
    _init_completion -s || return

    # What follows mlrecord's options is a command of its own.
    local at
    for ((at = 1; at <= COMP_CWORD; at++)); do
        [[ $program == mlrecord && ${COMP_WORDS[at]} != [-=]* ]] || continue
        [[ ${COMP_WORDS[at - 1]} != @(=|-[oFecp]|--output|--pid|--duration|--frequency|--event|--period|--max-depth) ]] ||
            continue
        _command_offset "$at"
        return
    done

    # An optional value must follow an equals sign.
    [[ $split == false && $prev == --@(merge|color) ]] && prev=
    case "$program $prev" in
    'mlrecord '@(-e|--event)) _mlfilt_offer 'page-faults cycles instructions cache-misses branch-misses' ;;
    'mlrecord '@(-p|--pid)) _pids ;;
    'mlrecord '@(-[Fc]|--duration|--frequency|--period|--max-depth)) ;;
    'mlcompare '@(-n|--runs|--fail-above)) ;;
    'mlcompare '@(-o|--output)) _filedir -d ;;
    'mlcompare --to') _mlfilt_offer 'text json markdown' ;;
    *' -'[meo] | *' --'@(map|exe|input|output|rssa|assembly|named-copy)) _filedir ;;
    *' -I' | 'mlannotate --tree' | *' --'@(include|debug-dir)) _filedir -d ;;
    *' --'@(event|image|threshold|context|callers|mine|focus|hide|command|thread|time)) ;;
    'mlfilt --merge') _mlfilt_offer 'function module file category' ;;
    'mlfilt --to') _mlfilt_offer 'text json csv folded' ;;
    'mlfilt '@(-s|--format)) _mlfilt_offer 'none auto gnu-v3 java gnat dlang rust' ;;
    'mlannotate --to') _mlfilt_offer 'source quickfix json html callgrind' ;;
    'mlreport --to') _mlfilt_offer 'text json csv folded pprof' ;;
    'mlreport --by' | 'mlcompare --by') _mlfilt_offer 'function line module file category command thread' ;;
    'mlannotate --by') _mlfilt_offer 'command thread' ;;
    'mlreport --sort') _mlfilt_offer 'charged self total' ;;
    *' --base') _filedir ;;
    *' --color') _mlfilt_offer 'auto always never' ;;
    *)
        if [[ $cur == -* ]]; then
            _mlfilt_offer "$("${1/#\~/$HOME}" --help 2>/dev/null |
                sed -En 's/^  (-., |    )(--[a-z-]+=?).*/\2/p')"
            [[ ${COMPREPLY-} != *= ]] || compopt -o nospace
        elif [[ $program != mlfilt ]]; then
            _filedir
        fi
        ;;
    esac
}

complete -F _mlfilt mlfilt mlmap mlannotate mlreport mlrecord mlcompare
