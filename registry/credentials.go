package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
)

// helperTimeout is generous because helpers call cloud services.
const helperTimeout = 15 * time.Second

var anonymous authn.AuthConfig

// credentials reads the current credentials for a repository. The zero value
// means anonymous access. Errors quote no file's content and no helper's output.
func (a Auth) credentials(ctx context.Context, repository Name) (authn.AuthConfig, error) {
	switch {
	case a.Anonymous:
		return anonymous, nil
	case a.Helper != "":
		return required(askHelper(ctx, a.Helper, repository))
	case a.DockerConfigFile != "":
		return required(fromDockerConfig(ctx, a.DockerConfigFile, repository))
	case a.Username != "":
		content, err := os.ReadFile(a.PasswordFile)
		password := strings.TrimSpace(string(withoutBOM(content)))
		if err == nil && password == "" {
			err = fmt.Errorf("%s is empty", a.PasswordFile)
		}
		return authn.AuthConfig{Username: a.Username, Password: password}, err
	}
	for _, path := range userConfigFiles() {
		if _, err := os.Stat(path); err == nil {
			return fromDockerConfig(ctx, path, repository)
		}
	}
	return authn.AuthConfig{}, nil
}

// checkFiles reports whether the configured file is readable. It runs no helper.
func (a Auth) checkFiles(ctx context.Context) (err error) {
	if a.DockerConfigFile != "" {
		_, err = readDockerConfig(a.DockerConfigFile)
	} else if a.Username != "" {
		_, err = a.credentials(ctx, Name{})
	}
	return err
}

// required makes it an error for a configured source to have no credentials.
func required(credentials authn.AuthConfig, err error) (authn.AuthConfig, error) {
	if err == nil && credentials == anonymous {
		err = errors.New("the configured source has none for this repository")
	}
	return credentials, err
}

// askHelper speaks the protocol of https://github.com/docker/docker-credential-helpers.
func askHelper(ctx context.Context, helper string, repository Name) (authn.AuthConfig, error) {
	server := repository.host
	if server == dockerHub {
		server = authn.DefaultAuthKey
	}
	program := "docker-credential-" + helper
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "get") //nolint:gosec // named by the operator's own files
	command.Stdin, command.WaitDelay = strings.NewReader(server), time.Second
	output, err := command.Output()
	var login struct{ Username, Secret string }
	switch {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return authn.AuthConfig{}, fmt.Errorf("%s is not on PATH", program)
	case err != nil && strings.Contains(string(output), "credentials not found"):
		return authn.AuthConfig{}, nil
	case err != nil:
		return authn.AuthConfig{}, fmt.Errorf("%s failed: %w", program, err)
	case json.Unmarshal(output, &login) != nil:
		return authn.AuthConfig{}, fmt.Errorf("%s did not print a login in JSON", program)
	case login.Username == "<token>":
		return authn.AuthConfig{IdentityToken: login.Secret}, nil
	}
	return authn.AuthConfig{Username: login.Username, Password: login.Secret}, nil
}
