package download

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/errdef"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// registryChart pulls with Helm's client, which verifies each digest.
func (f *Fetcher) registryChart(ctx context.Context, ref remote.Chart) (remote.Download, error) {
	address, err := url.Parse(ref.Repository)
	if err != nil {
		return remote.Download{}, err
	}
	name, version := splitReference(path.Join("/", address.Path, ref.Name))
	version = cmp.Or(version, ref.Wanted(ref.Version))
	login, err := f.registryLogin(address.User)
	if err != nil {
		return remote.Download{}, err
	}
	from := ociRepository{name: address.Host + name, client: auth.Client{
		Client: &http.Client{Transport: retry.NewTransport(f.transport(ctx, nil))}, Credential: login, Cache: auth.NewCache(),
	}}
	chart, err := from.pull(ctx, version, ref.Choice)
	// As for Docker, a registry on this machine need not use TLS.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(address.Hostname()) {
		from.plainHTTP = true
		chart, err = from.pull(ctx, version, ref.Choice)
	}
	switch response, isAnswer := errors.AsType[*errcode.ErrorResponse](err); {
	case errors.Is(err, errdef.ErrNotFound):
		err = lacksf(remote.Version, "the registry has no such chart or version")
	case isAnswer && response.StatusCode == http.StatusNotFound && strings.HasSuffix(response.URL.Path, "/tags/list"):
		err = lacksf(remote.Name, "the registry has no such chart")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		err = failuref("the registry asks for credentials; run \"helm registry login %s\"", address.Host)
	}
	return chart, err
}

// registryLogin takes the URL's own password, then Helm's logins, then Docker's.
func (f *Fetcher) registryLogin(user *url.Userinfo) (auth.CredentialFunc, error) {
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	helm, err := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath(registry.CredentialsFileBasename)), options)
	if err != nil {
		return nil, err
	}
	var logins credentials.Store = helm
	if docker, err := credentials.NewStoreFromDocker(options); err == nil {
		logins = credentials.NewStoreWithFallbacks(helm, docker)
	}
	return func(ctx context.Context, host string) (auth.Credential, error) {
		if password, _ := user.Password(); password != "" {
			return auth.Credential{Username: user.Username(), Password: password}, f.cache.MarkPrivate()
		}
		login, err := credentials.Credential(logins)(ctx, host)
		if err == nil && login != auth.EmptyCredential {
			err = f.cache.MarkPrivate()
		}
		return login, err
	}, nil
}

// splitReference takes the tag or digest off a path such as "/charts/web:1.2.3".
func splitReference(reference string) (name, version string) {
	if i := strings.IndexAny(reference, ":@"); i >= 0 {
		return reference[:i], reference[i+1:]
	}
	return reference, ""
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// An ociRepository is one chart's place in a registry.
type ociRepository struct {
	name      string
	client    auth.Client
	plainHTTP bool
}

func (r ociRepository) pull(ctx context.Context, version string, choice remote.Choice) (remote.Download, error) {
	options := []registry.ClientOption{registry.ClientOptAuthorizer(r.client), registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG"))}
	if r.plainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	helm, err := registry.NewClient(options...)
	if err != nil {
		return remote.Download{}, err
	}
	// A digest settles it, whatever tag comes before.
	digest := version[strings.LastIndex(version, "@")+1:]
	byDigest := strings.Contains(digest, ":")
	reference := r.name + "@" + digest
	if !byDigest {
		tag, err := r.chooseTag(ctx, helm, version, choice)
		if err != nil {
			return remote.Download{}, err
		}
		reference = r.name + ":" + tag
	}
	pulled, err := helm.Pull(reference)
	if err != nil {
		return remote.Download{}, err
	}
	return remote.Download{Content: pulled.Chart.Data, Resolved: pulled.Chart.Meta.Version, Pinned: byDigest || isExact(version)}, nil
}

func (r ociRepository) chooseTag(ctx context.Context, helm *registry.Client, version string, choice remote.Choice) (string, error) {
	switch {
	case choice.By == remote.ByFluxRange, choice.By == remote.ByArgoRange:
		tags, err := r.tags(ctx)
		if err != nil {
			return "", err
		}
		return highestTag(tags, version, choice)
	case choice.By == remote.ByTag, !isRange(version):
		return version, nil
	}
	// "1.2" is a range to Flux's HelmRepository and a tag to Helm. The tag wins if there is one.
	if _, err := semver.NewVersion(version); err == nil {
		if _, err := helm.Resolve(r.name + ":" + version); err == nil {
			return version, nil
		}
	}
	tags, err := helm.Tags(r.name)
	if err != nil {
		return "", err
	}
	if len(tags) == 0 {
		return "", lacksf(remote.Version, `none of the chart's tags is a version that Helm can put in a range, such as 1.2.3 with no "v"`)
	}
	tag, err := registry.GetTagMatchingVersionOrConstraint(tags, version)
	if err != nil {
		return "", noVersion(version, tags[0])
	}
	return tag, nil
}

// tags lists every tag, where Helm's client leaves out those with a "v". A tag
// cannot hold the "+" of a version, so "_" stands for it.
func (r ociRepository) tags(ctx context.Context) (tags []string, err error) {
	repository, err := oras.NewRepository(r.name)
	if err != nil {
		return nil, err
	}
	repository.Client, repository.PlainHTTP = &r.client, r.plainHTTP
	err = repository.Tags(ctx, "", func(page []string) error {
		for _, tag := range page {
			tags = append(tags, strings.ReplaceAll(tag, "_", "+"))
		}
		return nil
	})
	return tags, err
}

func isRange(version string) bool {
	_, err := semver.NewConstraint(cmp.Or(version, "*"))
	return err == nil && !isExact(version)
}
