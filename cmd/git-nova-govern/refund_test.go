package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"gitnova/internal/govern/governtest"
)

func TestRefundRequiresAnUnsentRequest(t *testing.T) {
	t.Parallel()
	abort := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for name, test := range map[string]struct {
		newServer           func(http.Handler) *httptest.Server
		expectedRetryStatus int
		expectedRetryCode   string
	}{
		"untrusted certificate":  {httptest.NewTLSServer, 500, "EXTERNAL_REQUEST_FAILED"},
		"closed after a request": {httptest.NewServer, 403, "KERNEL_AWAITING_APPROVAL"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, upstream := governtest.NewWorkspace(t), &governtest.Upstream{Server: test.newServer(abort)}
			defer upstream.Close()
			_, url := governtest.StartProxy(t, dir, upstream, "--policy careful.json --approvals approvals --log log")
			governtest.AssertChat(t, 403, "AWAITING", url, "a")
			governtest.MustRun(t, dir, "approve --approvals approvals --by ada --yes", governtest.GetPendingHash(t, dir))
			governtest.AssertChat(t, 500, "EXTERNAL_REQUEST_FAILED", url, "a")
			governtest.AssertChat(t, test.expectedRetryStatus, test.expectedRetryCode, url, "a")
		})
	}
}
