# Types each argument and a tab into an interactive bash, and prints the line that results.
for line; do printf '%s\t\001echo "=\005"\n' "$line"; done |
	TERM=dumb bash --rcfile /usr/share/bash-completion/bash_completion -i 2>/dev/null
