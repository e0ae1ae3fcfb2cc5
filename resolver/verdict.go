package resolver

import (
	"math/bits"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// imageSet has a bit for each of some images of a target.
type imageSet uint64

func (s imageSet) has(i int) bool { return s&(1<<i) != 0 }
func (s imageSet) first() int     { return bits.TrailingZeros64(uint64(s)) }

// those returns the images of among that test accepts.
func (c *inspection) those(among imageSet, test func(i int) bool) (set imageSet) {
	for i := range c.findings {
		if among.has(i) && test(i) {
			set |= 1 << i
		}
	}
	return set
}

func (c *inspection) withVerdict(among imageSet, verdict answer.Verdict) imageSet {
	return c.those(among, func(i int) bool { return c.findings[i].Verdict == verdict })
}

func (c *inspection) withReason(among imageSet, reason answer.Reason) imageSet {
	return c.those(among, func(i int) bool { return c.findings[i].Reason == reason })
}

func (c *inspection) all() imageSet { return 1<<len(c.findings) - 1 }

// verdict sums up some images. One that is missing settles it.
func (c *inspection) verdict(set imageSet) (answer.Verdict, answer.Reason) {
	missing, unknown := c.withVerdict(set, answer.Missing), c.withVerdict(set, answer.Unknown)
	if missing == 0 && unknown == 0 {
		return answer.Exists, answer.Found
	}
	if missing == 0 {
		return answer.Unknown, c.findings[unknown.first()].Reason
	}
	unfit := c.withReason(missing, answer.PlatformMissing)
	switch {
	case c.withReason(missing, answer.InvalidVersion) != 0, unfit == 0 && c.notAVersion():
		return answer.Missing, answer.InvalidVersion
	case unfit == missing:
		return answer.Missing, answer.PlatformMissing
	case c.withReason(missing, answer.NotMirrored) != 0:
		return answer.Missing, answer.NotMirrored
	case missing|unknown != set || unfit != 0:
		return answer.Missing, answer.IncompleteRelease
	case c.withReason(missing, answer.RepositoryNotFound) == missing:
		return answer.Missing, answer.RepositoryNotFound
	default:
		return answer.Missing, answer.VersionNotFound
	}
}

// notAVersion reports whether the text in question could only ever be a stray tag.
func (c *inspection) notAVersion() bool {
	precision := c.move.To.Precision
	return !c.target.lone() && (precision == version.Unreadable || precision == version.MinorOnly && !c.allowMinor)
}
