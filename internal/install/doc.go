// Package install contains only tests: of the Makefile, of the installed files,
// and of the public packages when another module imports them.
package install
