package globrule

import (
	"strings"
	"testing"
)

func TestValidateLimitsBraceExpansion(t *testing.T) {
	const digit = "{0,1,2,3,4,5,6,7,8,9}"
	for glob, isValid := range map[string]bool{
		strings.Repeat(digit, 3):               true,
		"{" + strings.Repeat(digit, 3) + ",a}": false,
		strings.Repeat("{,}", 100):             false,
		strings.Repeat(`\{a,b\}`, 100):         true,
		"{a":                                   false,
	} {
		if err := Validate(glob); (err == nil) != isValid {
			t.Errorf("%.40s: actual error %v, expected valid=%t", glob, err, isValid)
		}
	}
}

// FuzzEscapedNameMatchesItself covers comments, negation and trailing spaces in an ignore file.
func FuzzEscapedNameMatchesItself(f *testing.F) {
	for _, name := range []string{"#a", "!a", "a ", `a\`, "{a,b}", "[*]"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name = strings.ToValidUTF8(name, "?"); name == "" || strings.ContainsAny(name, "/\n") {
			return
		}
		var escaped strings.Builder
		for _, char := range name {
			escaped.WriteString(`\` + string(char))
		}
		rules := ParseFile("# comment\n" + escaped.String() + "  \n")
		if rule := FindLastMatch(rules, "directory/"+name, false); len(rules) != 1 || rule == nil || rule.IsNegated {
			t.Errorf("the rules %+v do not ignore %q", rules, name)
		} else if FindLastMatch(rules, name+"x", false) != nil {
			t.Errorf("the rules %+v ignore %q", rules, name+"x")
		}
	})
}
