# Bash completion for svdimg. Commands and options come from the program's own help.
# shellcheck shell=bash

_svdimg() {
    local program=${COMP_WORDS[0]/#\~\//$HOME/} word=${COMP_WORDS[COMP_CWORD]}
    local before=${COMP_WORDS[COMP_CWORD - 1]} command='' choices='' typed last=''

    # Bash splits --layout=whole into three words.
    [[ $word == = ]] && word=''
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}

    local commands
    commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p')
    for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $last != @(-o|--output|--label|=) && $'\n'$commands$'\n' == *$'\n'"$typed"$'\n'* ]]; then
            command=$typed
            break
        fi
        last=$typed
    done

    if [[ -z $command ]]; then
        choices=$commands
        [[ $word == -* ]] && choices='--help --version'
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help | sed -n 's/^  \(-.,\|   \) \(--[a-z-]*\).*/\2/p')
    else
        case $before in
        --layout) choices='whole patch' ;;
        --format) choices='png jpg pnm bmp tif npy' ;;
        --frame-axis) choices='first last' ;;
        --decimal) choices='point comma' ;;
        pca) choices='bands images table' ;;
        esac
    fi
    # With nothing to offer, bash completes file names.
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _svdimg svdimg
