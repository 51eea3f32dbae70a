# Types each argument and a tab into an interactive zsh, and prints the line that results.
zmodload zsh/zpty
TERM=dumb zpty shell zsh -f -i
zpty -w shell 'fpath=("$PREFIX/share/zsh/site-functions" $fpath); autoload compinit; compinit -u -D; bindkey -e; echo RE""ADY'
zpty -r shell output '*READY*'
for line; do
	zpty -w shell "$line"$'\t\001echo "=\005" >> ~/lines; echo RE""ADY'
	zpty -r shell output '*READY*'
done
zpty -d shell
cat ~/lines
