package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

// userConfigFiles returns the places where Docker and Podman keep logins.
func userConfigFiles() []string {
	if dir := os.Getenv("DOCKER_CONFIG"); dir != "" {
		return []string{filepath.Join(dir, "config.json")}
	}
	var paths []string
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".docker", "config.json"))
	}
	if path := os.Getenv("REGISTRY_AUTH_FILE"); path != "" {
		paths = append(paths, path)
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		paths = append(paths, filepath.Join(dir, "containers", "auth.json"))
	}
	return paths
}

// dockerConfig is a config.json or a pull secret.
type dockerConfig struct {
	Auths       map[string]authn.AuthConfig `json:"auths"`
	CredHelpers map[string]string           `json:"credHelpers"`
	CredsStore  string                      `json:"credsStore"`
}

func readDockerConfig(path string) (file dockerConfig, err error) {
	content, err := os.ReadFile(path)
	if text := strings.TrimSpace(string(withoutBOM(content))); text != "" && json.Unmarshal([]byte(text), &file) != nil {
		err = fmt.Errorf("%s is not a Docker configuration in JSON", path)
	}
	return file, err
}

// fromDockerConfig finds the login for a repository. The keychain of
// go-containerregistry is no use here: of several logins for one host, it picks
// any, where the kubelet picks the one with the longest matching path.
func fromDockerConfig(ctx context.Context, path string, repository Name) (authn.AuthConfig, error) {
	file, err := readDockerConfig(path)
	if err != nil {
		return authn.AuthConfig{}, err
	}
	if helper := longestMatch(file.CredHelpers, repository); helper != "" {
		return askHelper(ctx, helper, repository)
	}
	login := longestMatch(file.Auths, repository)
	if login.Password+login.IdentityToken+login.RegistryToken != "" {
		return login, nil
	}
	// Docker leaves an empty entry for each host whose login is in the store.
	if _, stored := longestKey(file.Auths, repository); stored && file.CredsStore != "" {
		return askHelper(ctx, file.CredsStore, repository)
	}
	if file.CredsStore != "" {
		// With no sign of a login, a locked or absent store is no reason to fail.
		login, _ = askHelper(ctx, file.CredsStore, repository)
		return login, nil
	}
	return authn.AuthConfig{}, nil
}

func longestMatch[V any](entries map[string]V, repository Name) V {
	var value V
	if key, ok := longestKey(entries, repository); ok {
		value = entries[key]
	}
	return value
}

func longestKey[V any](entries map[string]V, repository Name) (key string, found bool) {
	best := -1
	for _, candidate := range slices.Sorted(maps.Keys(entries)) {
		if score := loginScore(candidate, repository); score > best {
			key, best = candidate, score
		}
	}
	return key, best >= 0
}

// loginScore ranks a key of a Docker configuration by how closely it names the
// repository. It is negative for no match. Keys may be URLs, and the kubelet
// lets "*" stand for one label of the host.
func loginScore(key string, repository Name) int {
	if _, rest, isURL := strings.Cut(key, "://"); isURL {
		key = rest
	}
	host, path, _ := strings.Cut(CleanPrefix(key), "/")
	if api, rest, _ := strings.Cut(path, "/"); api == "v1" || api == "v2" {
		path = rest
	}
	exactHost := 1
	if labelsMatch(host, repository.host) && strings.Contains(host, "*") {
		host, exactHost = repository.host, 0
	}
	prefix, err := ParsePrefix(CleanPrefix(host + "/" + path))
	if err != nil || !prefix.covers(repository) {
		return -1
	}
	return 2*len(prefix.path) + exactHost
}

func labelsMatch(pattern, host string) bool {
	slashed := strings.NewReplacer(".", "/", ":", "/:")
	matched, _ := filepath.Match(slashed.Replace(pattern), slashed.Replace(host))
	return matched
}
