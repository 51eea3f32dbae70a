package gitbus

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/rebase"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/publish"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/novaconfig"
)

// InitOptions describe a new bus.
type InitOptions struct {
	// Senders get a lane each. An empty Lane, GitName or GitEmail is derived from
	// the name; a derived address is in the reserved .invalid domain.
	Senders []Participant
	// Readers can receive notes but cannot send.
	Readers []string
	Groups  []Group
	// Keeper is the email of the person who may change the roster. The default is
	// git's author email.
	Keeper string
	// Route defaults to [Bus.Upstream]. Without a remote, the bus is only committed.
	// With Project, Remote may be a URL, there is no default remote, and Branch
	// defaults to [DefaultProjectBranch].
	Route Route
	// Project creates the bus in the git directory of the enclosing project, shared by
	// all of its worktrees. Without participants, the keeper becomes the only sender.
	Project bool
	// InTree allows committing a bus into a repository that tracks other files.
	InTree bool
}

// Founded is the result of Init.
type Founded struct {
	Dir, Keeper string
	Roster      *Roster
	Outcome
}

// Init creates a bus in dir. If dir is not the root of a repository, it creates one
// first. With options.Project, it creates the bus of the project that contains dir.
func Init(ctx context.Context, dir string, options InitOptions) (Founded, error) {
	if options.Project {
		return initProjectBus(ctx, dir, options)
	}
	roster, err := options.buildRoster()
	if err := cmp.Or(err, options.Route.Validate()); err != nil {
		return Founded{}, err
	}
	if !options.InTree {
		if err := refuseTrackedCode(dir); err != nil {
			return Founded{}, err
		}
	}
	op, keeper, err := openOrInitRepository(dir, options)
	if err != nil {
		return Founded{}, err
	}
	defer op.close()
	route := op.resolveUpstream(options.Route)
	if route.Remote == "" {
		route.Remote, route.NoPush = "origin", true
	}
	return op.commitInitialFiles(ctx, route, roster, keeper, func(base publish.Base) error {
		if options.InTree {
			return nil
		}
		return refuseCode(snapshot.FromTree(op.repo, base.Tree), "") // the pull may have brought files
	})
}

// commitInitialFiles publishes the first commit of a bus, unless checkBase returns an error.
func (op *operation) commitInitialFiles(ctx context.Context, route Route, roster *Roster, keeper git.Person, checkBase func(publish.Base) error) (Founded, error) {
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return Founded{}, convertError(op.explainWriteError(err), "")
	}
	defer tx.unlock()
	result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus init", MayCreate: true, Build: func(base publish.Base) (*git.Commit, error) {
		files, err := buildInitialFiles(op.repo, base.Tree, roster, keeper.Email)
		if err := cmp.Or(checkBase(base), err); err != nil {
			return nil, err
		}
		return tx.buildCommit(base, keeper, files, format.RenderCommitMessage("Start the bus", format.InitTrailer, ""))
	}})
	return Founded{Dir: op.dir, Keeper: keeper.Email, Roster: roster, Outcome: tx.buildOutcome(result)}, convertError(err, format.RosterFile)
}

func (o InitOptions) buildRoster() (*Roster, error) {
	roster := &Roster{Groups: o.Groups}
	usedSlugs := map[string]bool{}
	for i, sender := range o.Senders {
		slug := cmp.Or(format.MakeSlug(sender.Name), "sender")
		if usedSlugs[slug] {
			slug += "-" + strconv.Itoa(i+1)
		}
		usedSlugs[slug] = true
		roster.Participants = append(roster.Participants, completeSender(sender, slug))
	}
	for _, name := range o.Readers {
		roster.Participants = append(roster.Participants, Participant{Name: name})
	}
	prepared, err := roster.prepare(nil)
	if err != nil {
		return nil, err
	}
	return convertRoster(prepared), nil
}

// openOrInitRepository validates the keeper and the branch before it creates a
// repository, so that an invalid request leaves nothing on disk.
func openOrInitRepository(dir string, options InitOptions) (*operation, git.Person, error) {
	root, location, err := locateDirectory(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, git.Person{}, err
	} else if location != nil && location.GetRoot() == root {
		repo, err := location.Open()
		if err != nil {
			return nil, git.Person{}, err
		}
		keeper, err := resolveKeeper(options.Keeper, repo.Config)
		if err != nil {
			repo.Close()
			return nil, keeper, err
		}
		return &operation{dir: root, repo: repo}, keeper, nil
	}
	settings, _, err := config.Load(config.IncludeContext{})
	if err != nil {
		return nil, git.Person{}, err
	}
	keeper, err := resolveKeeper(options.Keeper, settings)
	branch := cmp.Or(options.Route.Branch, settings.Get("init.defaultBranch"), "main")
	if err := cmp.Or(err, Route{Branch: branch}.Validate()); err != nil {
		return nil, keeper, err
	}
	repo, err := git.Init(dir, branch, false)
	if err != nil {
		return nil, keeper, err
	}
	return &operation{dir: repo.WorkTree, repo: repo}, keeper, nil
}

// resolveKeeper returns the author of the first commit. An empty email means git's.
func resolveKeeper(email string, settings config.Config) (git.Person, error) {
	email = cmp.Or(email, os.Getenv("GIT_AUTHOR_EMAIL"), settings.Get("author.email"), settings.Get("user.email"), os.Getenv("EMAIL"))
	if email == "" {
		return git.Person{}, newRequestError(CodeMissingValue, FieldKeeper, "the keeper's email is required, because git config has no user.email")
	} else if err := policy.ValidateKeeperEmail(email); err != nil {
		return git.Person{}, newRequestError(CodeInvalidValue, FieldKeeper, "%v; add other keepers to %s afterwards", err, novaconfig.FileName)
	}
	name := cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), settings.Get("author.name"), settings.Get("user.name"), email)
	return git.Person{Name: name, Email: email, When: time.Now().UTC()}, nil
}

func buildInitialFiles(repo *git.Repo, tree git.ID, roster *Roster, keeperEmail string) (map[string][]byte, error) {
	rules := rebase.Rules{Repo: repo}
	existingRoster, rosterErr := rules.ReadFileAt(tree, format.RosterFile)
	attributes, attributesErr := rules.ReadFileAt(tree, format.AttributesFile)
	settings, settingsErr := rules.ReadFileAt(tree, novaconfig.FileName)
	rosterText, marshalErr := format.RenderRoster(roster.toInternal())
	if err := errors.Join(rosterErr, attributesErr, settingsErr, marshalErr); err != nil {
		return nil, err
	} else if existingRoster != nil {
		return nil, &Refused{Code: CodeAlreadyExists, Reason: "this is already a bus; to add a participant, edit " + format.RosterFile + ", commit and push"}
	}
	return map[string][]byte{
		format.RosterFile:     rosterText,
		format.AttributesFile: format.AppendMissing(attributes, append([]string{"from-*/** -text"}, format.UnionAttributes...)),
		novaconfig.FileName:   appendKeepers(settings, keeperEmail),
	}, nil
}
