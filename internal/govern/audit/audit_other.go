//go:build !unix

package audit

import (
	"context"
	"errors"
)

// An Account is a user of this machine.
type Account struct{}

// LookupAccount always fails: the audit supports only Unix permissions.
func LookupAccount(string) (*Account, error) {
	return nil, errors.New("the audit runs only on Unix systems")
}

// ListExposures is unreachable, because LookupAccount returns no Account.
func (*Account) ListExposures(context.Context, Subject) ([]string, error) {
	return nil, errors.ErrUnsupported
}
