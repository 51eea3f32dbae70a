package transport

import (
	"context"
	"fmt"

	"gitnova/internal/git"
	"gitnova/internal/git/odb"
	"gitnova/internal/parallel"
	"gitnova/internal/progress"
)

// listNewObjects lists the objects that each of commits adds to its predecessor, starting
// from old. The cost depends on those commits only, not on the size of the history.
func listNewObjects(repo *git.Repo, old git.ID, commits []*git.Commit, thin bool) ([]odb.Outgoing, error) {
	var objects []odb.Outgoing
	receiverHas := map[git.ID]bool{{}: true}
	add := func(c git.Change) bool {
		if receiverHas[c.Old.ID] = true; !receiverHas[c.New.ID] && c.New.Mode != git.Gitlink {
			object := odb.Outgoing{ID: c.New.ID}
			if thin && c.Old.Mode == c.New.Mode {
				object.Base = c.Old.ID
			}
			receiverHas[c.New.ID], objects = true, append(objects, object)
		}
		return true
	}
	before, err := repo.ReadTreeID(old)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		objects = append(objects, odb.Outgoing{ID: commit.ID})
		add(git.Change{Old: git.File{Mode: git.Dir, ID: before}, New: git.File{Mode: git.Dir, ID: commit.Tree}})
		if err := repo.WalkDiff(before, commit.Tree, add); err != nil {
			return nil, err
		}
		before = commit.Tree
	}
	return objects, nil
}

// addPack stores and closes a fetched pack and, as git does, checks its connectivity, because a
// corrupt remote can send a wrong object. The parents of shallowRoot may be missing.
func addPack(ctx context.Context, repo *git.Repo, pack *odb.ReceivedPack, shallowRoot git.ID) error {
	task := progress.Start(ctx, "Indexing the pack", 0)
	task.Add(pack.GetSize())
	commits, err := pack.AddObjects(ctx)
	pack.Close()
	if task.End(); err != nil {
		return err
	}
	task = progress.Start(ctx, "Verifying commits", len(commits))
	defer task.End()
	return parallel.Each(ctx, len(commits), func(i int) error {
		task.Add(1)
		if err := checkConnectivity(repo, commits[i], shallowRoot); err != nil {
			return fmt.Errorf("the remote sent an incomplete commit %.12s; run git fsck on the remote: %w", commits[i], err)
		}
		return nil
	})
}

func checkConnectivity(repo *git.Repo, id, shallowRoot git.ID) error {
	commit, err := repo.ReadCommit(id)
	if err != nil {
		return err
	}
	var first git.ID
	if id != shallowRoot {
		first = commit.Parent()
		for _, parent := range commit.Parents {
			if _, err := repo.Objects.Size(parent); err != nil {
				return err
			}
		}
	}
	objects, err := listNewObjects(repo, first, []*git.Commit{commit}, false)
	for i := 0; i < len(objects) && err == nil; i++ {
		_, err = repo.ReadBlobSize(objects[i].ID) // a partial clone fetches an object that the remote assumed it has
	}
	return err
}
