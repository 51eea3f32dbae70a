// Package e2e tests the binaries with third-party clients: a browser and the
// OpenAI SDK. It is a separate module so that programs that import gitbus or
// gitcheck do not inherit these dependencies.
//
// Run it from the project's root with
//
//	go test -C internal/e2e -count=1 ./...
//
// -count=1 is required because the test cache ignores files outside this module,
// which include the sources of the binaries.
package e2e
