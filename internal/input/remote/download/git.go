package download

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

func init() {
	// Azure DevOps and CodeCommit refuse a client without multi_ack. go-git hides it
	// because it cannot negotiate, which a client that has no commits never does.
	transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack}
}

// git downloads one revision, unless it is still the one that old holds.
func (f *Fetcher) git(ctx context.Context, ref remote.Git, old remote.Download) (remote.Download, error) {
	session, err := f.gitSession(ctx, ref.URL)
	if err != nil {
		return remote.Download{}, gitCause(err)
	}
	// Nothing was written. Closing is also all that interrupts a read over ssh.
	context.AfterFunc(ctx, func() { _ = session.Close() })
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return remote.Download{}, gitCause(err)
	}
	id, named, err := choose(advertised, ref)
	if err != nil {
		return remote.Download{}, err
	}
	if id == old.Resolved {
		return old, nil
	}
	pack, err := f.pack(ctx, session, packRequest(advertised, id, named))
	if err != nil {
		return remote.Download{}, gitCause(err)
	}
	commit, err := findCommit(pack, id, f.bounds.treeBytes)
	if err != nil {
		return remote.Download{}, err
	}
	tree, err := zipTree(commit, f.bounds.treeBytes)
	return remote.Download{Content: tree, Resolved: commit.Hash.String(), Pinned: !named}, err
}

// gitSession never opens a path: that would let a repository read others on this machine.
func (f *Fetcher) gitSession(ctx context.Context, url string) (transport.UploadPackSession, error) {
	endpoint, err := transport.NewEndpoint(strings.TrimSuffix(url, "/"))
	switch {
	case err != nil:
		return nil, errURL
	case isWeb(endpoint.Protocol):
		client := &http.Client{Transport: refusals{f.transport(ctx, nil)}}
		return githttp.NewClient(client).NewUploadPackSession(endpoint, nil)
	case endpoint.Protocol == "ssh":
		agent, err := gitssh.NewSSHAgentAuth(endpoint.User)
		if err != nil {
			return nil, failure("ssh URLs need a running ssh-agent that holds your key")
		}
		if err := f.cache.MarkPrivate(); err != nil {
			return nil, err
		}
		return gitssh.DefaultClient.NewUploadPackSession(endpoint, agent)
	}
	return nil, failure("git repositories can be fetched only from https, http and ssh URLs")
}

// packRequest asks for one commit without its history where the server allows
// that, and otherwise for every branch and tag, among which to find it.
func packRequest(advertised *packp.AdvRefs, id string, named bool) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequestFromCapabilities(advertised.Capabilities)
	// Without side bands the answer is the pack and nothing else.
	request.Capabilities.Delete(capability.Sideband64k)
	request.Capabilities.Delete(capability.Sideband)
	if named || plumbing.IsHash(id) && advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		request.Wants = []plumbing.Hash{wantFor(advertised, plumbing.NewHash(id))}
		if advertised.Capabilities.Supports(capability.Shallow) && request.Capabilities.Set(capability.Shallow) == nil {
			request.Depth = packp.DepthCommits(1)
		}
		return request
	}
	for _, name := range slices.Sorted(maps.Keys(advertised.References)) {
		if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
			request.Wants = append(request.Wants, advertised.References[name])
		}
	}
	return request
}

// wantFor names a commit as the server advertised it: by its annotated tag, if it has one.
func wantFor(advertised *packp.AdvRefs, commit plumbing.Hash) plumbing.Hash {
	for name, peeled := range advertised.Peeled {
		if peeled == commit {
			return advertised.References[name]
		}
	}
	return commit
}

func (f *Fetcher) pack(ctx context.Context, session transport.UploadPackSession, request *packp.UploadPackRequest) ([]byte, error) {
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }() // the pack carries its own checksum
	return readAtMost(response, f.bounds.bytes)
}

func gitCause(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		return unexpected.Err // it has no Unwrap
	}
	switch text := err.Error(); {
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return failure("the repository is empty")
	case strings.Contains(text, "not our ref"):
		return errNoCommit
	case strings.Contains(text, "pkt-len"):
		return failure("the server's answer is not that of a git repository")
	case strings.Contains(text, "knownhosts:"), strings.Contains(text, "known_hosts"):
		return failure("the server's key is not the one in known_hosts, or none is listed; connect once with ssh to check it")
	case strings.Contains(text, "unable to authenticate"):
		return failure("the server accepts none of the keys in your ssh-agent")
	}
	return err
}
