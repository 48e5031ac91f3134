package download

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/client-go/transport"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// findRepository returns the address of a chart's repository, with the
// credentials that the URL itself or "helm repo add" gave for it.
func findRepository(ref remote.Chart) (repo.Entry, error) {
	known, err := helmRepositories()
	if err != nil {
		return repo.Entry{}, err
	}
	if name, isAlias := strings.CutPrefix(ref.Repository, "@"); isAlias {
		if entry := known.Get(name); entry != nil {
			return *entry, nil
		}
		return repo.Entry{}, failuref("Helm knows no repository named %q; add it with \"helm repo add\"", name)
	}
	address, err := url.Parse(ref.Repository)
	if err != nil {
		return repo.Entry{}, err
	}
	if !isWeb(address.Scheme) {
		return repo.Entry{}, failure("charts can be fetched only from http, https and oci URLs")
	}
	entry := closestRepository(known, ref.Repository)
	entry.URL = ref.Repository
	if password, given := address.User.Password(); given {
		entry.Username, entry.Password = address.User.Username(), password
	}
	return entry, nil
}

// closestRepository returns the entry with the longest URL that address is, or lies below.
func closestRepository(known *repo.File, address string) repo.Entry {
	var closest repo.Entry
	for _, entry := range known.Repositories {
		if entry != nil && len(entry.URL) > len(closest.URL) && strings.HasPrefix(address+"/", strings.TrimSuffix(entry.URL, "/")+"/") {
			closest = *entry
		}
	}
	return closest
}

func helmRepositories() (*repo.File, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	known, err := repo.LoadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// The parser's words are left out: they may quote a password.
		return nil, failuref("cannot read Helm's list of repositories, %s", path)
	}
	return known, nil
}

func repositoryTLS(repository repo.Entry) (*tls.Config, error) {
	settings := transport.TLSConfig{CertFile: repository.CertFile, KeyFile: repository.KeyFile, Insecure: repository.InsecureSkipTLSVerify}
	if !settings.Insecure {
		settings.CAFile = repository.CAFile
	}
	config, err := transport.TLSConfigFor(&transport.Config{TLS: settings})
	if err != nil {
		return nil, failuref("cannot use the certificates of Helm's repository %q: %v", repository.Name, err)
	}
	return config, nil
}
