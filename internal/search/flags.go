package search

import (
	"strings"
	"sync"
)

// A flag table lists the allowed flags as "SHORT,LONG" or "LONG". A trailing ":"
// means that the flag takes a value. stage.applyFlag rejects those that are allowed
// but not implemented.
const (
	commonFlags = `n,line-number i,ignore-case w,word-regexp x,line-regexp v,invert-match c,count l,files-with-matches
		H,with-filename o,only-matching F,fixed-strings a,text b,byte-offset e,regexp: m,max-count:
		A,after-context: B,before-context: C,context:`
	grepFlags = commonFlags + ` r,recursive L,files-without-match h,no-filename E,extended-regexp G,basic-regexp
		P,perl-regexp s,no-messages I,skip-binary T,initial-tab z,null-data D,devices: d,directories: no-ignore-case
		include: exclude: exclude-dir: binary-files: label: color colour`
	ripgrepFlags = commonFlags + ` s,case-sensitive S,smart-case N,no-line-number I,no-filename P,pcre2 U,multiline
		u,unrestricted p,pretty g,glob: t,type: T,type-not: iglob: hidden no-ignore no-ignore-vcs max-depth: max-filesize:
		files-without-match count-matches no-messages no-config no-heading heading column vimgrep trim crlf
		multiline-dotall color: sort: encoding: max-columns:`
)

type flagSpec struct {
	name       string
	takesValue bool
}

// getFlagTables returns each program's flags, by their spelling with dashes.
var getFlagTables = sync.OnceValue(func() map[string]map[string]flagSpec {
	return map[string]map[string]flagSpec{"grep": parseFlagTable(grepFlags), "rg": parseFlagTable(ripgrepFlags)}
})

func parseFlagTable(text string) map[string]flagSpec {
	table := map[string]flagSpec{}
	for name := range strings.FieldsSeq(text) {
		name, takesValue := strings.CutSuffix(name, ":")
		if short, long, hasShort := strings.Cut(name, ","); hasShort {
			name, table["-"+short] = long, flagSpec{long, takesValue}
		}
		table["--"+name] = flagSpec{name, takesValue}
	}
	return table
}

type flag struct{ name, value string }

// splitArguments separates flags from positional arguments, as getopt_long does.
func splitArguments(table map[string]flagSpec, args []string) (flags []flag, positional []string, err error) {
	for len(args) > 0 {
		word := args[0]
		if args = args[1:]; word == "--" {
			return flags, append(positional, args...), nil
		} else if len(word) < 2 || word[0] != '-' {
			positional = append(positional, word)
			continue
		}
		for word != "" {
			spelling, value, hasValue := strings.Cut(word, "=")
			isShort := !strings.HasPrefix(spelling, "--")
			if isShort {
				spelling, value, hasValue = word[:2], word[2:], len(word) > 2
			}
			spec, isAllowed := table[spelling]
			switch word = ""; {
			case !isAllowed, !isShort && hasValue && !spec.takesValue && !strings.HasPrefix(spec.name, "colo"):
				return nil, nil, newUnsafeError("the flag %s is not allowed", spelling)
			case isShort && hasValue && !spec.takesValue:
				if word, value = "-"+value, ""; word[1] == '-' {
					return nil, nil, newUnsafeError("the flag %s- is not allowed", spelling)
				}
			case spec.takesValue && !hasValue && len(args) == 0:
				return nil, nil, newUnsafeError("the flag %s has no value", spelling)
			case spec.takesValue && !hasValue:
				value, args = args[0], args[1:]
			case isShort && strings.HasPrefix(value, "=") && table["--glob"].takesValue:
				value = value[1:] // unlike grep, ripgrep accepts -g=VALUE
			}
			flags = append(flags, flag{spec.name, value})
		}
	}
	return flags, positional, nil
}
