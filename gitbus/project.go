package gitbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/publish"
	"gitnova/internal/safefile"
)

// DefaultProjectBranch is the branch of a project bus, unless Init or Join names another.
const DefaultProjectBranch = "nova-bus"

// The codes of Init and Join.
const (
	CodeNoBus          Code = "no_bus"          // the project has no bus
	CodeNotFetched     Code = "not_fetched"     // a remote of the project has a bus, which Join would fetch
	CodeCodeRepository Code = "code_repository" // Init found tracked files, and has neither Project nor InTree
	CodeNameInUse      Code = "name_in_use"     // another worktree or clone uses the name
	CodeAlreadyJoined  Code = "already_joined"  // Join would replace a recorded name or remote
	CodeNotKeeper      Code = "not_keeper"      // the user may not change the roster
	CodeUnrelated      Code = "unrelated"       // the remote branch is not this bus
	CodeSharedConfig   Code = "shared_config"   // the worktree shares its git config with one that has joined
)

const temporaryStorePrefix = storeName + ".tmp-"

// errStoreExists means that another process created the project's store first.
var errStoreExists = errors.New("this project already has a bus")

func initProjectBus(ctx context.Context, dir string, options InitOptions) (result Founded, err error) {
	dir, project, err := locateDirectory(dir)
	switch {
	case err != nil:
		return result, err
	case project == nil:
		return result, newRequestError(CodeInvalidValue, "", "%s is %v; a project bus belongs to one", dir, git.ErrNoRepository)
	case isBusCheckout(project):
		return result, &Refused{Code: CodeAlreadyExists, Reason: project.WorkTree + " is a checkout of a bus, which needs no project bus"}
	case options.Route.NoPush && options.Route.Remote != "":
		return result, newRequestError(CodeInvalidValue, FieldRemote, "requires a push; omit it, and publish later with join")
	}
	// A second bus would have an unrelated history, so its notes could never reach the first.
	if remote := findRemoteWithBus(project, options.Route.Branch); remote != "" && options.Route.Remote == "" && !hasStore(project) {
		return result, &Refused{Code: CodeNotFetched, Reason: "the remote " + remote + " already has this project's bus, and a separate one needs another branch"}
	}
	err = createStore(project, options.Route.Branch, func(op *operation) (err error) {
		result, err = op.initStore(ctx, options)
		return err
	})
	if errors.Is(err, errStoreExists) {
		return result, &Refused{Code: CodeAlreadyExists, Reason: fmt.Sprintf("%v, in %s; run join to use it", err, getStoreDirectory(project))}
	} else if err != nil {
		return result, convertError(err, "")
	}
	if result.Dir = getStoreDirectory(project); options.Route.Remote == "" {
		result.Notices = append(result.Notices, "this bus is local: its only copy is "+result.Dir+", and nothing leaves this machine until join names a remote")
	}
	return result, nil
}

// initStore commits the first files to the empty store of op, and publishes them if options names a remote.
func (op *operation) initStore(ctx context.Context, options InitOptions) (Founded, error) {
	keeper, err := resolveKeeper(options.Keeper, op.repo.Config)
	if err != nil {
		return Founded{}, err
	}
	if len(options.Senders)+len(options.Readers) == 0 { // a roster cannot be empty
		options.Senders = []Participant{{Name: keeper.Name, GitEmail: keeper.Email}}
		if _, err := options.buildRoster(); err != nil {
			options.Senders[0].Name = "Keeper"
		}
	}
	roster, err := options.buildRoster()
	if err != nil {
		return Founded{}, err
	}
	route := options.Route
	route.Remote = ""
	result, err := op.commitInitialFiles(ctx, route, roster, keeper, func(publish.Base) error { return nil })
	if err != nil || options.Route.Remote == "" {
		return result, err
	}
	commit := result.Commit
	result.Outcome, err = op.publishStore(ctx, options.Route, false)
	result.Commit = commit
	return result, err
}

// fetchStore creates the store of project from the branch of route.Remote. It does
// nothing if another process has created one.
func fetchStore(ctx context.Context, project *git.Location, route Route) error {
	err := createStore(project, route.Branch, func(op *operation) error {
		remote, route, err := op.selectRemote(route)
		if err != nil {
			return err
		}
		if _, err := op.pull(ctx, route); err != nil && !errors.Is(err, publish.ErrNoBranch) {
			return err
		}
		if _, _, err := op.openHeadView(ctx); err != nil {
			return &Refused{Code: CodeNoBus, Reason: fmt.Sprintf("%s has no valid bus on the branch %s", remote, route.Branch)}
		}
		return op.recordRemote(ctx, remote)
	})
	if errors.Is(err, errStoreExists) {
		return nil
	}
	return err
}

// createStore calls populate with a temporary store, and then renames it. Other
// processes therefore never see an incomplete store, and a failure leaves nothing.
func createStore(project *git.Location, branch string, populate func(*operation) error) error {
	branch = cmp.Or(branch, DefaultProjectBranch)
	if err := (Route{Branch: branch}).Validate(); err != nil {
		return err
	} else if hasStore(project) {
		return errStoreExists
	}
	name := temporaryStorePrefix + safefile.RandomName()
	temporaryDirectory := filepath.Join(project.CommonDir, name)
	defer os.RemoveAll(temporaryDirectory)
	err := populateStore(project, name, branch, populate)
	if err == nil {
		err = os.Rename(temporaryDirectory, getStoreDirectory(project))
	}
	if err != nil && hasStore(project) {
		return errStoreExists
	} else if err != nil {
		return err
	}
	// Any other temporary store is that of a killed process, or of one that can no longer succeed.
	entries, _ := os.ReadDir(project.CommonDir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporaryStorePrefix) {
			_ = os.RemoveAll(filepath.Join(project.CommonDir, entry.Name()))
		}
	}
	return safefile.SyncDir(project.CommonDir)
}

// populateStore creates the empty store name in the git directory of project, and calls populate with it.
func populateStore(project *git.Location, name, branch string, populate func(*operation) error) error {
	if err := project.CreateNested(name, branch, "[nova \"bus\"]\n\tshared = true\n"); err != nil {
		return explainReadOnly(project.CommonDir, err)
	}
	op, err := openProjectBus(project, name)
	if err != nil {
		return err
	}
	defer op.close()
	return populate(op)
}
