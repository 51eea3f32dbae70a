package e2e

import (
	"testing"

	"gitnova/internal/govern/governtest"
)

func TestMain(m *testing.M) {
	governtest.Main(m, "nova-govern", "nova-web", "nova-bus", "nova-kit", "nova-mcp")
}
