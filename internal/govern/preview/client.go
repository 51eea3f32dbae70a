package preview

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/unixsocket"
	"gitnova/internal/jsonutil"
)

// ErrMismatch means that a pending request or its text is not what its hash covers.
var ErrMismatch = errors.New("the request or its text does not match the proposal hash; do not approve it")

var lenient = jsontext.AllowInvalidUTF8(true)

// A Section is one message or one other member of a request.
type Section struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Fetch returns the whole body of a pending request, verified against its hash.
func Fetch(ctx context.Context, stateDir string, request approval.Request) ([]Section, error) {
	var payload struct {
		SHA256 string `json:"request_sha256"`
	}
	if json.Unmarshal(request.Payload, &payload) != nil || payload.SHA256 == "" {
		return nil, errors.New("the request has no text besides its payload")
	}
	problem := errors.New("no running proxy or signer holds it; have the caller send the request again")
	stateDir, release := unixsocket.ShortenDirectory(stateDir)
	defer release()
	for _, path := range listSockets(stateDir) {
		switch text, err := fetchFrom(ctx, path, request.Hash); {
		case err != nil || len(text) == 0:
		case string(text) == forbiddenReply:
			problem = errors.New("only the owner of the approvals file may read it")
		case !isCoveredByHash(request, payload.SHA256, text):
			return nil, ErrMismatch
		default:
			return splitSections(text)
		}
	}
	return nil, problem
}

func fetchFrom(ctx context.Context, path, hash string) ([]byte, error) {
	conn, err := new(net.Dialer).DialUnix(ctx, "unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(transferTimeout))
	_, err = io.WriteString(conn, hash)
	if err := errors.Join(err, conn.CloseWrite()); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(conn, MaxTextBytes))
}

// isCoveredByHash checks both links: from the proposal hash to the payload, and from the payload to text.
func isCoveredByHash(r approval.Request, expectedDigest string, text []byte) bool {
	hash, err := kernel.Proposal{
		Version: kernel.ProposalVersion, ID: r.ProposalID, Actor: kernel.Actor{Kind: kernel.AgentKind, ID: r.Actor},
		Action: r.Action, Target: r.Target, Effect: r.Effect, Risk: r.Risk, PolicyID: r.PolicyID, Payload: r.Payload,
	}.ComputeRequestHash()
	digest := sha256.Sum256(text)
	return err == nil && hash == r.Hash && hex.EncodeToString(digest[:]) == expectedDigest
}

// splitSections lists the messages first and then every other member, so nothing is hidden.
func splitSections(text []byte) ([]Section, error) {
	body, err := jsonutil.ParseObject(text, lenient)
	var messages, others []Section
	for _, member := range body {
		name := string(member.Name)
		var items []jsontext.Value
		switch isConversation := name == "messages" || name == "input" || name == "prompt"; {
		case !isConversation:
			others = append(others, Section{name, formatValue(member.Value)})
		case json.Unmarshal(member.Value, &items, lenient) != nil:
			messages = append(messages, Section{name, formatValue(member.Value)})
		default:
			for _, item := range items {
				messages = append(messages, formatMessage(name, item))
			}
		}
	}
	return append(messages, others...), err
}

func formatMessage(label string, item jsontext.Value) Section {
	message, _ := jsonutil.ParseObject(item, lenient)
	if role, content := message.Get("role"), message.Get("content"); len(message) == 2 && role.Kind() == '"' && content != nil {
		return Section{formatValue(role), formatValue(content)}
	}
	return Section{label, formatValue(item)}
}

func formatValue(value jsontext.Value) string {
	var text string
	if value.Kind() == '"' && json.Unmarshal(value, &text, lenient) == nil {
		return text
	}
	// Indenting by depth would multiply the size of a deeply nested value.
	spaced := value.Clone()
	_ = spaced.Format(lenient, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	return strings.ToValidUTF8(string(spaced), "\ufffd")
}
