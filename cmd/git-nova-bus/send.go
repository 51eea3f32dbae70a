package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

// headerFlags are the flags that set the header of a draft.
type headerFlags struct {
	to, cc, re    []string
	subject, kind string
}

func newHeaderFlags(f *cli.Flags) *headerFlags {
	h := &headerFlags{}
	f.StringArrayVar(&h.to, "to", nil, "the `names` of the recipients; repeats")
	f.StringArrayVar(&h.cc, "cc", nil, "the `names` that get a copy; repeats")
	f.StringVar(&h.subject, "subject", "", "a one-`line` summary of the note")
	f.StringArrayVar(&h.re, "re", nil, "the `id` or path of a note that this answers; repeats")
	f.StringVar(&h.kind, "kind", "", "note or receipt, the `kind` that an inbox lists it as")
	return h
}

func (h *headerFlags) toHeader() gitbus.Header {
	return gitbus.Header{To: strings.Join(h.to, "; "), Cc: strings.Join(h.cc, "; "), Re: h.re, Kind: h.kind, Subject: h.subject}
}

func newDraftCommand() *cli.Command {
	return &cli.Command{
		Name:     "draft",
		Summary:  "print a draft template to complete and send",
		Examples: []string{"git nova-bus draft --as Ada --to Bo --subject 'the gate' > draft.md"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			c := newCommonFlags(f).withAs().require("as", "to")
			header := newHeaderFlags(f)
			return func(call *cli.Call) error {
				return c.runWithBus(call, "DRAFT", nil, func(bus *gitbus.Bus) error {
					emitter := c.newEmitter(call)
					text, err := bus.Skeleton(call.Context, c.as, header.toHeader())
					if err != nil {
						return emitter.EmitDraftError(err)
					}
					return printDraft(call, emitter, text)
				})
			}
		},
	}
}

// printDraft writes only text, unless --json is set, so that it can be redirected to a file.
func printDraft(call *cli.Call, emitter busevent.Emitter, text []byte) error {
	if call.Out.JSON {
		emitter.EmitDraft(text)
		return nil
	}
	_, err := call.Out.Write(text)
	return err
}

// sendFlags holds the flags of send and reply.
type sendFlags struct {
	*commonFlags
	*headerFlags
	options         gitbus.SendOptions
	file            string
	stdin           bool
	messages        []string
	attachmentPaths []string
}

func newSendFlags(f *cli.Flags, inputName string) *sendFlags {
	s := &sendFlags{headerFlags: newHeaderFlags(f)}
	f.StringArrayVarP(&s.messages, "message", "m", nil, "the `text` of the note; repeats, a paragraph each")
	f.StringVar(&s.file, "file", "", "read "+inputName+" from this `file`")
	f.BoolVar(&s.stdin, "stdin", false, "read "+inputName+" from standard input")
	f.StringArrayVar(&s.attachmentPaths, "attach", nil, "a `file` of at most 8 MiB to send byte for byte; repeats")
	f.StringVar(&s.options.Slug, "slug", "", "the `words` to put in the file name, instead of the subject")
	f.BoolVar(&s.options.Urgent, "urgent", false, "list the note first in each inbox")
	f.BoolVar(&s.options.FYI, "fyi", false, "the note needs no answer: each inbox lists it once, and does not carry it")
	f.BoolVar(&s.options.AllowSecret, "allow-secret", false, "send the note even if it contains a private key or a token")
	s.commonFlags = newCommonFlags(f).withAs().withRoute().require("remote", "branch")
	return s
}

func newSendCommand() *cli.Command {
	return &cli.Command{
		Name:    "send",
		Summary: "send a note",
		Description: `Give the header with --to and --subject and the body with -m, --file or --stdin.
Without --to, the file or the input is a whole draft, header first.

Once SEND OK says pushed=true, the note is on the remote. After any other result,
run the same command again: it delivers one note, never two.`,
		Examples: []string{
			"git nova-bus send --to Bo --subject gate -m 'Does the gate run on the merge queue?'",
			`printf 'To: Bo\nSubject: lamp oil\n\nWe are low.\n' | git nova-bus send --stdin --as Ada --remote origin --branch main`,
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			s := newSendFlags(f, "the draft, or with --to the body,")
			return func(call *cli.Call) error {
				bodyOnly := slices.ContainsFunc([]string{"to", "cc", "subject", "re", "kind", "message"}, call.IsFlagSet)
				if bodyOnly {
					s.require("as", "to", "subject")
				}
				return s.send(call, bodyOnly, nil)
			}
		},
	}
}

func newReplyCommand() *cli.Command {
	return &cli.Command{
		Name:        "reply",
		Args:        "ID",
		Summary:     "answer a note, which closes it in your inbox",
		Description: "To, Re and Subject come from the note, unless a flag gives them.",
		Examples:    []string{"git nova-bus reply bo-2b360ca48419 -m 'I will look at that table.'"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			s := newSendFlags(f, "the body")
			s.require("as")
			f.BoolVar(&s.options.ReplyAll, "all", false, "copy the note's other recipients")
			return func(call *cli.Call) error {
				s.options.ReplyTo = strings.Join(call.Args, " ")
				return s.send(call, true, requireOneNote(call))
			}
		},
	}
}

func (s *sendFlags) send(call *cli.Call, bodyOnly bool, argsErr error) error {
	sourceErr := call.RequireAtMostOne("file", "stdin", "message")
	if s.file == "" && !s.stdin && s.messages == nil {
		sourceErr = &cli.UsageError{Reason: "one of --file, --stdin and -m is required; refusing to guess", Hint: "the source of the note's text"}
	}
	return s.runWithBus(call, "SEND", errors.Join(sourceErr, argsErr), func(bus *gitbus.Bus) error {
		emitter := s.newEmitter(call)
		draft, source, err := s.readDraft(call, bodyOnly)
		if err == nil {
			s.options.Attachments, err = gitbus.ReadAttachments(s.attachmentPaths...)
		}
		var sent gitbus.Sent
		if err == nil {
			s.options.Route, s.options.As, s.options.Announce = s.route, s.as, emitter.AnnounceSent
			sent, err = bus.Send(call.Context, draft, s.options)
		}
		return emitter.EmitSendError(source, sent, err)
	})
}

// readDraft returns the draft, and the name of its source for messages.
func (s *sendFlags) readDraft(call *cli.Call, bodyOnly bool) (draft gitbus.Draft, source string, err error) {
	if s.messages != nil {
		return gitbus.Draft{Header: s.toHeader(), Body: strings.Join(s.messages, "\n\n")}, "(message)", nil
	}
	input, source := call.Stdin, "(stdin)"
	if !s.stdin {
		file, err := os.Open(s.file)
		if err != nil {
			return draft, s.file, err
		}
		defer file.Close()
		input, source = file, s.file
	}
	var header *gitbus.Header
	if bodyOnly {
		header = new(s.toHeader())
	}
	draft, err = gitbus.ReadDraft(input, header)
	return draft, source, err
}
