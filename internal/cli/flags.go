package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

const environmentAnnotation = "environment"

// BindEnvironment makes the first non-empty variable the default of the named
// flag, and lists the variables in the flag's usage text.
func BindEnvironment(flags *Flags, name string, variables ...string) {
	flag := flags.Lookup(name)
	_ = flags.SetAnnotation(name, environmentAnnotation, variables) // fails only for an undeclared flag
	for _, variable := range variables {
		flag.Usage += " [$" + variable + "]"
	}
}

func (c *Call) applyEnvironmentDefaults() error {
	var errs []error
	c.flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[environmentAnnotation] {
			if err := c.SetDefault(flag.Name, os.Getenv(variable)); err != nil {
				errs = append(errs, fmt.Errorf("$%s: %w", variable, err))
				return
			}
		}
	})
	return errors.Join(errs...)
}

// RejectEmptyFlags makes each of verbs reject an empty value for any flag that
// is not in exemptFlags, so that an unset shell variable cannot disable a check.
func RejectEmptyFlags(exemptFlags []string, verbs ...*Command) []*Command {
	for _, verb := range verbs {
		setup := verb.Setup
		if setup == nil {
			continue
		}
		verb.Setup = func(flags *Flags) func(*Call) error {
			runVerb := setup(flags)
			return func(call *Call) error {
				var errs []error
				flags.VisitAll(func(flag *pflag.Flag) {
					if flag.Changed && hasEmptyValue(flag) && !slices.Contains(exemptFlags, flag.Name) {
						errs = append(errs, fmt.Errorf("--%s is empty", flag.Name))
					}
				})
				if errs != nil {
					return errors.Join(errs...)
				}
				return runVerb(call)
			}
		}
	}
	return verbs
}

func hasEmptyValue(flag *pflag.Flag) bool {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return len(list.GetSlice()) == 0 || slices.Contains(list.GetSlice(), "")
	}
	return flag.Value.String() == ""
}

// SecondsVar declares a flag that accepts a positive number of seconds, or a duration such as 5m.
func SecondsVar(flags *Flags, target *time.Duration, name string, defaultValue time.Duration, usage string) {
	*target = defaultValue
	flags.Var((*secondsValue)(target), name, usage)
}

type secondsValue time.Duration

func (s *secondsValue) Type() string { return "seconds" }

func (s *secondsValue) String() string {
	return strconv.FormatFloat(time.Duration(*s).Seconds(), 'f', -1, 64)
}

func (s *secondsValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("expected a positive number of seconds, or a duration such as 5m")
	}
	*s = secondsValue(duration)
	return nil
}
