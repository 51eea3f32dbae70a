package validate

import (
	"testing"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
)

func TestPushOfReservations(t *testing.T) {
	t.Parallel()
	const ada, bo = "from-ada/.reservations", "from-bo/.reservations"
	now := testbus.NewRepo(t).Commit("ada", "root", newValidBus()).Author.When
	formatGrant := func(mode, id, pattern string, ttl time.Duration) string {
		return format.JoinFields(mode, format.RenderTimestamp(now.Add(ttl)), id, "", pattern, "") + "\n"
	}
	held, revocation := formatGrant("exclusive", "1", "a*.go", time.Hour), formatGrant("revoked", "1", "a*.go", time.Hour)
	overlapping := formatGrant("exclusive", "2", "*z.go", time.Hour)
	runPushCases(t, map[string]pushCase{
		"disjoint":             newPushCase(files{bo: held}, "ada", files{ada: formatGrant("exclusive", "2", "*.md", time.Hour)}),
		"conflict":             newPushCase(files{bo: held}, "ada", files{ada: overlapping}, ada+`: the reservation of "\*z.go" conflicts with "a\*.go"`),
		"expired":              newPushCase(files{bo: formatGrant("exclusive", "1", "a*.go", -time.Hour)}, "ada", files{ada: overlapping}),
		"both shared":          newPushCase(files{bo: formatGrant("shared", "1", "a", time.Hour)}, "ada", files{ada: formatGrant("shared", "2", "a", time.Hour)}),
		"long TTL":             newPushCase(nil, "ada", files{ada: formatGrant("shared", "2", "a", 25*time.Hour)}, ada+": .*lasts longer"),
		"malformed":            newPushCase(nil, "ada", files{ada: formatGrant("shared", "2", "[a", time.Hour)}, ada+":1: invalid reservation pattern"),
		"other lane":           newPushCase(files{bo: held}, "ada", files{bo: deleted}, bo+": .*this lane belongs to Bo"),
		"keeper":               newPushCase(files{bo: held, ".novaconfig": formatKeepers("ada")}, "ada", files{bo: deleted}, bo+": these reservations belong to Bo"),
		"keeper repairs":       newPushCase(files{bo: held + "garbage\n", ".novaconfig": formatKeepers("ada")}, "ada", files{bo: held}),
		"revocation, no note":  newPushCase(files{bo: held}, "ada", files{ada: revocation}, ada+": it revokes a reservation of Bo"),
		"revocation with note": newPushCase(files{bo: held}, "ada", files{ada: revocation + overlapping, "from-ada/2.md": formatNote("ada", 2, "To: Bo Quill")}),
		"revocation removed":   newPushCase(files{bo: held, ada: revocation + overlapping}, "ada", files{ada: overlapping}, bo+": .*conflicts with"),
	})

	repo := testbus.NewRepo(t)
	root := repo.Commit("ada", "root", newValidBus()).ID
	published := repo.Commit("bo", "reserve", files{bo: held}, root).ID
	local := repo.Commit("ada", "reserve", files{ada: overlapping}, root).ID
	assertPush(t, repo, published, repo.Commit("ada", "merge", files{bo: held}, local, published).ID, "", ada+": .*conflicts with")
}
