package gitbus_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/scripttest"
)

// TestOneOfManyRacersIsGranted runs 3 rounds, or the number in NOVA_TEST_RESERVE_ROUNDS.
func TestOneOfManyRacersIsGranted(t *testing.T) {
	t.Parallel()
	const racerCount = 16
	roundCount, err := strconv.Atoi(os.Getenv("NOVA_TEST_RESERVE_ROUNDS"))
	if err != nil {
		roundCount = 3
	}
	// Each script creates the directories racer0 to racer15.
	const remote = `git init -q --bare -b main bus.git; git clone -q bus.git first 2>&1; git -C first nova-bus init $(seq -f Agent%g 0 15)
		for i in 0 1 2; do git init -q code$i; git -C code$i commit -q --allow-empty -m Start; git -C code$i nova-bus join --as Agent$i --remote "$PWD/bus.git" --branch main; done
		`
	for name, script := range map[string]string{
		"worktrees of a local bus": `git init -q code; git -C code commit -q --allow-empty -m Start; git -C code nova-bus init --project $(seq -f Agent%g 0 15)
			for i in $(seq 0 15); do git -C code worktree add -q ../racer$i; done`,
		"three projects and four checkouts": remote + `for i in $(seq 0 11); do git -C code$((i % 3)) worktree add -q ../racer$i; done
			for i in $(seq 12 15); do git clone -q bus.git racer$i; git -C racer$i nova-bus join --as Agent$i; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			scripttest.MustShell(t, root, script)
			patterns := []string{"%d/a*.go", "%d/*z.go", "%d/az.go", "%d", "%d/**"}
			for round := range roundCount {
				errs := make([]error, racerCount)
				var group sync.WaitGroup
				for i := range racerCount {
					directory := filepath.Join(root, fmt.Sprint("racer", i))
					bus, options := scripttest.Must(gitbus.Discover(directory)), gitbus.ReserveOptions{As: fmt.Sprint("Agent", i), Directory: directory}
					options.Patterns = []string{fmt.Sprintf(patterns[(i+round)%len(patterns)], round)}
					group.Go(func() {
						// A concurrent send makes the winner's commit part of a group, or forces a rebase.
						if i == round%racerCount {
							if _, errs[i] = bus.Send(t.Context(), gitbus.Draft{To: "Agent0", Subject: "round", Body: fmt.Sprint(round)}, gitbus.SendOptions{As: options.As}); errs[i] != nil {
								return
							}
						}
						_, errs[i] = bus.Reserve(t.Context(), options)
					})
				}
				group.Wait()
				var winners []string
				for i, err := range errs {
					if refused, isRefused := errors.AsType[*gitbus.Refused](err); err == nil {
						winners = append(winners, fmt.Sprint("Agent", i))
					} else if !isRefused || refused.Code != gitbus.CodeReserved {
						t.Fatalf("round %d: racer %d: %v", round, i, err)
					}
				}
				if len(winners) != 1 {
					t.Fatalf("round %d: granted to %v, expected one racer", round, winners)
				}
				for i := range racerCount {
					directory := filepath.Join(root, fmt.Sprint("racer", i))
					query := gitbus.ReservationQuery{Directory: directory, Paths: []string{fmt.Sprint(round, "/az.go")}}
					held, err := scripttest.Must(gitbus.Discover(directory)).Reservations(t.Context(), query)
					if err != nil || len(held) != 1 || held[0].Holder != winners[0] {
						t.Fatalf("round %d: racer %d sees %+v, %v; expected one reservation of %s", round, i, held, err, winners[0])
					}
				}
			}
		})
	}
}
