package httpserver

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestIsSameOrigin(t *testing.T) {
	for _, test := range []struct {
		method, origin, fetchSite string
		expected                  bool
	}{
		{"POST", "", "", true},
		{"POST", "http://127.0.0.1:8765", "", true},
		{"POST", "null", "same-origin", true}, // under Referrer-Policy: no-referrer
		{"GET", "", "cross-site", true},       // a link
		{"POST", "", "cross-site", false},
		{"POST", "http://127.0.0.1:9", "same-site", false},
		{"POST", "null", "", false},
		{"GET", "http://page.example", "", false},
		{"GET", "http://page.example", "cross-site", false},
	} {
		request := httptest.NewRequest(test.method, "http://127.0.0.1:8765/", nil)
		request.Header.Set("Origin", test.origin)
		request.Header.Set("Sec-Fetch-Site", test.fetchSite)
		if actual := IsSameOrigin(request); actual != test.expected {
			t.Errorf("%+v: IsSameOrigin returned %t", test, actual)
		}
	}
}

func TestHasLocalHostHeader(t *testing.T) {
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv6loopback, Port: 8765})
	for host, expected := range map[string]bool{
		"127.0.0.1:8765": true, "LOCALHOST:8765": true, "[::1]:8765": true,
		"localhost": false, "localhost:18765": false, "localhost.example:8765": false,
	} {
		if actual := HasLocalHostHeader(httptest.NewRequestWithContext(ctx, "GET", "http://"+host+"/", nil)); actual != expected {
			t.Errorf("HasLocalHostHeader(%s) = %t, expected %t", host, actual, expected)
		}
	}
}
