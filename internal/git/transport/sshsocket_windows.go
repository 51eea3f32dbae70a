package transport

// newControlSocketPath returns "", because OpenSSH for Windows cannot share connections.
func newControlSocketPath() string { return "" }
