package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// expectedValueByType replaces the strconv errors that pflag would print.
var expectedValueByType = map[string]string{
	"int": "an integer", "int64": "an integer", "float64": "a number, such as 0.8",
	"bool": "true or false", "duration": "a duration with a unit, such as 30s or 5m",
}

// explainFlagError describes why the flags of cmd failed to parse.
func explainFlagError(cmd *cobra.Command, err error) string {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// Users may type a long flag with one dash. In -home, pflag has already consumed the h.
		name, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
		for _, long := range []string{name, "h" + name} {
			if name != "" && cmd.Flags().Lookup(long) != nil {
				return "-" + long + " takes two dashes: --" + long
			}
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && !errors.Is(err, strconv.ErrRange) {
		if errors.Is(err, errGivenTwice) {
			return "--" + invalid.GetFlag().Name + " " + errGivenTwice.Error()
		}
		if expected := expectedValueByType[invalid.GetFlag().Value.Type()]; expected != "" {
			return "--" + invalid.GetFlag().Name + " requires " + expected + ", not " + quoteArgument(invalid.GetValue())
		}
	}
	return err.Error()
}
