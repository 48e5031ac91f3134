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
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// registryChart pulls with Helm's client, which verifies each digest.
func (f *Fetcher) registryChart(ctx context.Context, ref remote.Chart) (remote.Download, error) {
	address, err := url.Parse(ref.Repository)
	if err != nil {
		return remote.Download{}, err
	}
	name, version := splitReference(path.Join(address.Path, ref.Name))
	name, version = address.Host+name, cmp.Or(version, ref.Version)

	password, _ := address.User.Password()
	options := []registry.ClientOption{
		registry.ClientOptHTTPClient(&http.Client{Transport: retry.NewTransport(f.transport(ctx, nil))}),
		registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")),
		registry.ClientOptBasicAuth(address.User.Username(), password),
		registry.ClientOptEnableCache(true),
	}
	chart, err := pull(options, name, version)
	// As for Docker, a registry on this machine need not use TLS.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(address.Hostname()) {
		chart, err = pull(append(options, registry.ClientOptPlainHTTP()), name, version)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		err = failure("the registry has no such chart or version")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		err = failuref("the registry asks for credentials; run \"helm registry login %s\"", address.Host)
	}
	return chart, err
}

// splitReference takes the tag or digest off a path such as "/charts/web:1.2.3".
func splitReference(reference string) (name, version string) {
	if i := strings.IndexAny(reference, ":@"); i >= 0 {
		return reference[:i], reference[i+1:]
	}
	return reference, ""
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func pull(options []registry.ClientOption, name, version string) (remote.Download, error) {
	client, err := registry.NewClient(options...)
	if err != nil {
		return remote.Download{}, err
	}
	// A digest settles it, whatever tag comes before.
	digest := version[strings.LastIndex(version, "@")+1:]
	byDigest := strings.Contains(digest, ":")
	reference := name + "@" + digest
	if !byDigest {
		tag, err := chooseTag(client, name, version)
		if err != nil {
			return remote.Download{}, err
		}
		reference = name + ":" + tag
	}
	pulled, err := client.Pull(reference)
	if err != nil {
		return remote.Download{}, err
	}
	return remote.Download{Content: pulled.Chart.Data, Resolved: pulled.Chart.Meta.Version, Pinned: byDigest || isExact(version)}, nil
}

// chooseTag resolves a range. Anything else, such as "latest", is itself a tag.
func chooseTag(client *registry.Client, name, version string) (string, error) {
	if !isRange(version) {
		return version, nil
	}
	// "1.2" is a range to Flux and a tag to Helm. The tag wins if there is one.
	if _, err := semver.NewVersion(version); err == nil {
		if _, err := client.Resolve(name + ":" + version); err == nil {
			return version, nil
		}
	}
	tags, err := client.Tags(name)
	if err != nil {
		return "", err
	}
	if len(tags) == 0 {
		return "", failure("none of the chart's tags is a version")
	}
	tag, err := registry.GetTagMatchingVersionOrConstraint(tags, version)
	if err != nil {
		return "", noVersion(version, tags[0])
	}
	return tag, nil
}

func isRange(version string) bool {
	_, err := semver.NewConstraint(cmp.Or(version, "*"))
	return err == nil && !isExact(version)
}
