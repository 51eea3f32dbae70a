package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"gitnova/internal/scripttest"
)

func TestConcurrentCallsListEachNoteOnce(t *testing.T) {
	adaDirectory, boDirectory := createProject(t)
	ada, bo := startClient(t, adaDirectory, currentProtocol), startClient(t, boDirectory, legacyProtocol)
	var mu sync.Mutex
	var sent, announced []string
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for range 5 {
				id := ada.sendNote("Bo", fmt.Sprint("worker ", worker%2), "identical drafts are separate notes")
				listed := findIDs(bo.assertSuccess("read_inbox", nil, "INBOX"))
				mu.Lock()
				sent, announced = append(sent, id), append(announced, listed...)
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	for listed := findIDs(bo.assertSuccess("read_inbox", nil, "")); listed != nil; listed = findIDs(bo.assertSuccess("read_inbox", nil, "")) {
		announced = append(announced, listed...)
	}
	assertSameIDs(t, "read_inbox", announced, sent)
	bo.assertSuccess("get_status", nil, "name=Bo .* open=40 ")
}

// measureResources returns the anonymous resident memory and the number of open files of the server.
func (c *client) measureResources() (kilobytes, descriptorCount int) {
	directory := fmt.Sprint("/proc/", c.process.Process.Pid)
	match := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindStringSubmatch(scripttest.MustReadFile(c.t, directory, "status"))
	return scripttest.Must(strconv.Atoi(match[1])), len(scripttest.Must(os.ReadDir(directory + "/fd")))
}

func TestLongSessionSurvivesGCAndConfigChange(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	const roundCount = 20
	callsPerRound := 500
	if testing.Short() {
		callsPerRound = 20
	}
	t.Setenv("GOGC", "100") // a small heap target makes a leak visible
	adaDirectory, _ := createProject(t)
	ada, name := startClient(t, adaDirectory, currentProtocol), "Ada"
	var baseKilobytes, baseDescriptorCount int
	for round := range roundCount {
		switch round {
		case roundCount / 4:
			baseKilobytes, baseDescriptorCount = ada.measureResources()
			scripttest.MustShell(t, adaDirectory, "git --git-dir .git/nova-bus.git gc -q --prune=now")
		case roundCount / 2:
			scripttest.MustShell(t, adaDirectory, "git nova-bus join --as Cy --force; git gc -q --prune=now")
			name = "Cy"
		}
		id := ada.sendNote(name, fmt.Sprint("round ", round), "text")
		ada.assertSuccess("read_inbox", arguments{"wait_seconds": 60}, id)
		ada.assertSuccess("close_notes", arguments{"ids": []string{id}}, "closed=1")
		ada.assertSuccess("search_notes", arguments{"query": fmt.Sprint(`"round `, round, `"`)}, id)
		ada.assertSuccess("get_status", nil, "STATUS OK as="+name)
		for range (callsPerRound - 5) / 3 {
			ada.assertSuccess("read_inbox", nil, "^INBOX OK carrying=0")
			ada.assertSuccess("release_paths", nil, "released=0 holder="+name)
			ada.assertSuccess("show_thread", arguments{"id": id, "single": true}, "SHOW OK notes=1")
		}
		if t.Failed() {
			return
		}
	}
	kilobytes, descriptorCount := ada.measureResources()
	t.Logf("memory %d kB to %d kB, descriptors %d to %d", baseKilobytes, kilobytes, baseDescriptorCount, descriptorCount)
	if kilobytes > baseKilobytes+6000 || descriptorCount > baseDescriptorCount+4 {
		t.Error("the server's memory or descriptor count grew")
	}
}
