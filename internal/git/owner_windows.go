package git

import "golang.org/x/sys/windows"

// IsOwnedByUser reports whether path is owned by the current user, or by one of
// that user's groups.
func IsOwnedByUser(path string) bool {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	if err != nil {
		return false
	}
	member, err := windows.Token(0).IsMember(owner)
	return err == nil && member
}
