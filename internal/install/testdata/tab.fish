# Prints each argument as fish completes it.
for line in $argv
    set -l candidates (complete -C $line | string split -f1 \t)
    if set -q candidates[1]
        set line (string replace -r '\S*$' '' -- $line)"$candidates"
    end
    echo "=$line"
end
