package resolver

import "github.com/tagprobe/tagprobe/resolver/answer"

// Request is a question as a controller would put it. Its version and registry
// are taken as they come: a bad one is a finding, and not an error.
type Request struct {
	answer.Question
	// Images, if set, replaces the distribution's components.
	Images []Image
	// AllowMinor lets "X.Y" stand for its newest listed patch.
	AllowMinor bool
	// Bare spells suggestions without their "v".
	Bare bool
	// RegistryField names, for messages, the field that sets the registry.
	RegistryField string
}

// Image says how a controller composes one image reference.
type Image struct {
	Component string
	// Registry stands before Repository. If it is empty, Repository is whole.
	Registry, Repository string
	// Tag, if set, is the tag or "@digest" whatever the version.
	Tag string
	// Template, if set, writes the tag from the version.
	Template string
	// Verbatim makes the version the tag with no change. Suffix follows the tag.
	Verbatim bool
	Suffix   string
	// Part names the group of images that this one is reported with. The
	// release's own images have none.
	Part string
	// RegistryField names, for messages, the field that sets this image's registry.
	RegistryField string
}

// Report is an answer, with each of its problems on its own.
type Report struct {
	answer.Answer
	Problems []Problem
}

// Topic is what a [Problem] is about.
type Topic int

// The topics.
const (
	// AboutImages is a problem with the images of the part that Subject names.
	AboutImages Topic = iota
	// AboutVersion is a version that policy frowns on.
	AboutVersion
	// AboutUpgrade is a move from Question.From that policy forbids.
	AboutUpgrade
	// AboutAPI is a problem with the entry of Question.API in Subject.
	AboutAPI
	// AboutFeature is the lack of the feature that Subject names.
	AboutFeature
)

// Weight is what a [Problem] does to the decision.
type Weight int

// The weights.
const (
	// Remark is a warning.
	Remark Weight = iota
	// Doubt is an unknown verdict.
	Doubt
	// Absence is a missing verdict.
	Absence
	// Breach is a violation.
	Breach
)

// Problem is one thing that is wrong with a request, or may be.
type Problem struct {
	Topic   Topic
	Subject string
	Weight  Weight
	Reason  answer.Reason
	Message string
	// References holds the images that a problem about images concerns.
	References []string

	// images stands for References until a report needs them.
	images imageSet
}

// versionMatters reports whether p is a refusal that another version could avoid.
func (p Problem) versionMatters() bool {
	return p.Weight >= Absence && p.Reason != answer.AirGapped && p.Reason != answer.APIRequired
}
