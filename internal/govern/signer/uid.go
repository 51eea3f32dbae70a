package signer

import (
	"errors"
	"fmt"
	"os/user"
	"strconv"

	"gitnova/internal/govern/unixsocket"
)

// ResolveUIDs converts user names and decimal uids to a value for
// Server.AllowedUIDs. It fails on a platform that cannot enforce the list.
func ResolveUIDs(accounts []string) (uids []int, err error) {
	if len(accounts) > 0 && !unixsocket.SupportsPeerUID {
		return nil, errors.New("supported only on Linux")
	}
	for _, account := range accounts {
		if found, err := user.Lookup(account); err == nil {
			account = found.Uid
		}
		uid, err := strconv.Atoi(account)
		if err != nil || uid < 0 {
			return nil, fmt.Errorf("%.40q is neither a uid nor a user name", account)
		}
		uids = append(uids, uid)
	}
	return uids, nil
}
