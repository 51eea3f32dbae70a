package transport

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/subprocess"
)

// Message types and the version of OpenSSH's PROTOCOL.mux.
const (
	muxHello     = 0x00000001
	muxTerminate = 0x10000005
	muxVersion   = 4
)

const (
	sshProbeTimeout     = 5 * time.Second
	controlWriteTimeout = time.Second
	// canShareFirstMarker is the cached result of a probe that allows the first
	// connection of a process to be a master.
	canShareFirstMarker = "share"
)

// sshMasters maps an ssh command line and destination to its *sshMaster.
var sshMasters sync.Map

// An sshMaster shares one OpenSSH connection among the sessions of this process.
//
// The master exits one second after its last client disconnects. This process keeps an
// idle client connection open, which the kernel closes however the process ends.
type sshMaster struct {
	// probeDone is closed when isAllowed is set.
	probeDone chan struct{}
	isAllowed bool

	mutex      sync.Mutex
	socketPath string
	idleClient net.Conn
}

// findSSHMaster returns the master for argv, an ssh command that ends with the host, or
// nil if the next connection must not use one.
//
// Our options would override the user's ssh config, so ssh -G reads it first. The first
// connection does not wait for that, and uses the result of the previous process.
func (r *Remote) findSSHMaster(ctx context.Context, argv []string) *sshMaster {
	command := strings.Join(argv, "\x00")
	entry, isProbed := sshMasters.LoadOrStore(r.repo.CommonDir+"\x00"+command, &sshMaster{probeDone: make(chan struct{})})
	master := entry.(*sshMaster)
	if isProbed {
		select {
		case <-master.probeDone:
			if master.isAllowed {
				return master
			}
		case <-ctx.Done():
		}
		return nil
	}
	cache, directory := r.openCache("ssh"), r.repo.GetBaseDirectory()
	couldShareFirst := string(cache.Load()) == canShareFirstMarker
	go func() {
		defer close(master.probeDone)
		var canShareFirst bool
		master.isAllowed, canShareFirst = probeSSHConfig(context.WithoutCancel(ctx), directory, argv)
		// Without the cache, the first connection is not shared.
		if canShareFirst && !couldShareFirst {
			_ = cache.Replace([]byte(canShareFirstMarker))
		} else if !canShareFirst && couldShareFirst {
			_ = cache.Replace(nil)
		}
	}()
	if couldShareFirst {
		return master
	}
	return nil
}

// probeSSHConfig reports whether the program is OpenSSH and the user has not configured
// connection sharing. A master discards the stderr of its proxy command, so a first
// connection through a proxy, which may fail to authenticate, is not shared.
func probeSSHConfig(ctx context.Context, directory string, argv []string) (isAllowed, canShareFirst bool) {
	ctx, cancel := context.WithTimeout(ctx, sshProbeTimeout)
	defer cancel()
	probe := subprocess.NewDetached(ctx, directory, git.ForeignEnvironment(), slices.Insert(slices.Clone(argv), len(argv)-1, "-G"))
	probe.KillOnParentExit()
	var output subprocess.Transcript
	if probe.Stdout = &output; probe.Run() != nil {
		return false, false
	}
	hasSetting := func(prefix string) bool { return strings.Contains("\n"+output.String(), "\n"+prefix) }
	isAllowed = hasSetting("controlmaster false") && !hasSetting("controlpath ")
	return isAllowed, isAllowed && !hasSetting("proxyjump ") && !hasSetting("proxycommand ")
}

// getOptions returns the ssh options that use the master, or start it.
func (m *sshMaster) getOptions() []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.socketPath == "" {
		if m.socketPath = newControlSocketPath(); m.socketPath == "" {
			return nil
		}
	}
	// Without keep-alive messages, a master whose network is down would never exit.
	return []string{"-o", "ControlMaster=auto", "-o", fmt.Sprintf(`ControlPath="%s"`, m.socketPath), "-o", "ControlPersist=1", "-o", "ServerAliveInterval=30"}
}

// retain keeps the master running. Call it while a session is open.
func (m *sshMaster) retain() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.replaceIdleClient(m.dialControlSocket()) // ssh may have started a new master
}

// terminate stops the master, whose connection may be dead. The next session starts another.
func (m *sshMaster) terminate() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	client := m.dialControlSocket()
	if client != nil {
		sendMuxMessage(client, muxTerminate, 0)
	}
	m.replaceIdleClient(client) // the master ignores the request of a closed client
	m.socketPath = ""
}

func (m *sshMaster) replaceIdleClient(client net.Conn) {
	if m.idleClient != nil {
		_ = m.idleClient.Close()
	}
	m.idleClient = client
}

// dialControlSocket returns nil if no master is running.
func (m *sshMaster) dialControlSocket() net.Conn {
	client, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: m.socketPath, Net: "unix"})
	if err != nil {
		return nil
	}
	sendMuxMessage(client, muxHello, muxVersion)
	return client
}

// sendMuxMessage ignores a failure, which means that the master has exited.
func sendMuxMessage(client net.Conn, messageType, argument uint32) {
	const payloadBytes = 8
	_ = client.SetWriteDeadline(time.Now().Add(controlWriteTimeout))
	_ = binary.Write(client, binary.BigEndian, []uint32{payloadBytes, messageType, argument})
}
