package distribution

import (
	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// Policy says which versions may be used. The zero value allows all.
type Policy struct {
	// Supported, if set, holds all that is allowed beside Deprecated.
	Supported *version.Range
	// Deprecated versions are allowed with a warning, and never suggested.
	Deprecated *version.Range
	Blocked    []Block
	// Default is a version, a range or "latest", or empty.
	Default string
	// Upgrades is nil if every move is allowed.
	Upgrades                             *Upgrades
	RequiredAPIs, RequiredAPIsWorkerless []apis.Setting
}

// Block forbids some versions.
type Block struct {
	Versions *version.Range
	Reason   string
}

// Supports reports whether v is supported or deprecated.
func (p *Policy) Supports(v version.Version) bool {
	return p.Supported == nil || p.Supported.Contains(v) || p.Deprecated.Contains(v)
}

// Allows reports whether v is supported and not blocked.
func (p *Policy) Allows(v version.Version) bool {
	for _, block := range p.Blocked {
		if block.Versions.Contains(v) {
			return false
		}
	}
	return p.Supports(v)
}

// Upgrades holds the rules for moving from one version to another.
type Upgrades struct {
	MaxMinorStep   uint32
	AllowDowngrade bool
	Exceptions     []Exception
}

// Exception allows a move that the other rules forbid.
type Exception struct {
	From, To *version.Range
	// Kubernetes, if set, must hold the cluster's version.
	Kubernetes *version.Range
}

// Move is a change of version on a cluster.
type Move struct {
	From, To Spelling
	// Kubernetes is the cluster's version. It is unreadable if it was not given.
	Kubernetes Spelling
}

// Downgrade reports whether the move goes down, by as much of the two versions
// as both of them give.
func (m *Move) Downgrade() bool {
	from, to := m.From.Version, m.To.Version
	switch min(m.From.Precision, m.To.Precision) {
	case version.Full:
		return version.Compare(to, from) < 0
	case version.CoreOnly:
		return version.CompareCore(to, from) < 0
	default:
		return version.CompareCore(to.Line(), from.Line()) < 0
	}
}

// Allows reports whether the move may be made. Nil rules allow every move.
func (u *Upgrades) Allows(m *Move) bool {
	if u == nil {
		return true
	}
	from, to := m.From.Version, m.To.Version
	step := max(from.Minor, to.Minor) - min(from.Minor, to.Minor)
	if from.Major == to.Major && step <= u.MaxMinorStep && (u.AllowDowngrade || !m.Downgrade()) {
		return true
	}
	for _, e := range u.Exceptions {
		onCluster := e.Kubernetes == nil || m.Kubernetes.Precision != version.Unreadable && e.Kubernetes.Contains(m.Kubernetes.Version)
		if onCluster && e.From.Contains(from) && e.To.Contains(to) {
			return true
		}
	}
	return false
}
