# Converts ASCII on stdin to UTF-16LE with a byte order mark, without needing iconv.
printf '\377\376'
for byte in $(od -An -v -to1); do printf "\\$byte\\0"; done
