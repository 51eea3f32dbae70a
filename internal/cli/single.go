package cli

import (
	"errors"

	"github.com/spf13/pflag"
)

var errGivenTwice = errors.New("is given twice, and takes one value")

// rejectRepeatedFlags makes each string flag reject a second, different value.
// pflag would keep the last one, so a check could pass without reading the first file.
func rejectRepeatedFlags(flags *Flags) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "string" {
			flag.Value = &singleValue{Value: flag.Value}
		}
	})
}

type singleValue struct {
	pflag.Value
	given bool
}

func (s *singleValue) Set(text string) error {
	if s.given && text != s.String() {
		return errGivenTwice
	}
	s.given = true
	return s.Value.Set(text)
}
