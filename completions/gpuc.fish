# Completion for fish. gpuc itself knows the words; where it offers none, file names do.
function __gpuc_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string unescape)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    command -q $program; or return
    $program --complete $words[2..] "$typed" 2>/dev/null | string match -e ''
end
complete -c gpuc -n '__gpuc_offers >/dev/null' -f -a '(__gpuc_offers)'
