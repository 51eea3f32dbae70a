package httpserver

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestReadJSONLimitsSizeAndItemCount(t *testing.T) {
	for itemCount, expectedStatus := range map[int]int{maxRequestItemCount: http.StatusBadRequest, 3 * maxRequestItemCount: http.StatusRequestEntityTooLarge} {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"Items":[`+strings.Repeat("1,", itemCount)+"1]}"))
		err := ReadJSON(httptest.NewRecorder(), request, 4*maxRequestItemCount, new(struct{ Items []int }))
		if actual, ok := errors.AsType[*StatusError](err); !ok || actual.Status != expectedStatus || !strings.Contains(actual.Message, "limit") {
			t.Errorf("%d items: actual error %v, expected the status %d", itemCount, err, expectedStatus)
		}
	}
}
