// Package config reads the configuration file. Each section belongs to the
// package that uses it, which also validates its values.
package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/distribution"
	"github.com/tagprobe/tagprobe/server/admission"
	"github.com/tagprobe/tagprobe/server/admission/manifest"
)

// File is the whole configuration.
type File struct {
	resolver.Config `yaml:",inline"`
	Registries      registry.Config  `yaml:"registries"`
	Admission       admission.Config `yaml:"admission"`
}

// Parse lays YAML over the defaults. Its error has a line for each faulty key.
func Parse(text []byte) (*File, error) {
	file := &File{Config: resolver.DefaultConfig()}
	document, err := onlyDocument(text)
	if err != nil || document == nil {
		return file, err
	}
	// Decoding comes first because it is what bounds the expansion of aliases.
	err = document.Decode(file)
	if _, mistyped := errors.AsType[*yaml.TypeError](err); err != nil && !mistyped {
		return nil, err
	}
	if faults := check(document, reflect.TypeFor[File](), ""); faults != nil {
		return nil, errors.Join(faults...)
	}
	return file, err
}

// onlyDocument returns the one document that is not empty, or nil.
func onlyDocument(text []byte) (only *yaml.Node, err error) {
	for document, err := range manifest.Trees(text) {
		switch {
		case err != nil:
			return nil, err
		case document.ShortTag() == "!!null":
		case only != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; merge the two", document.Line)
		default:
			only = document
		}
	}
	return only, nil
}

// UseRegistry moves a distribution to a prefix, which has "http://" in front if
// it is to be asked in plain HTTP.
func (f *File) UseRegistry(name, location string) error {
	registries, prefix, err := f.Registries.Place(location)
	if err != nil {
		return err
	}
	f.Registries = registries
	// A faulty or unknown distribution is the resolver's to report.
	set, _ := distribution.NewSet(f.Distributions)
	if d := set.Get(name); d != nil {
		configs := map[string]distribution.Config{}
		maps.Copy(configs, f.Distributions)
		config := configs[d.Name]
		config.Registry = prefix
		configs[d.Name], f.Distributions = config, configs
	}
	return nil
}
