package resolver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// sentences writes one sentence for each group of images that fared alike, so
// that the four images of a release take one sentence and not four.
func (c *inspection) sentences(set imageSet, write func(first int, others imageSet)) string {
	c.text.begin()
	for set != 0 {
		first := set.first()
		group := c.those(set, func(i int) bool { return c.alike(first, i) })
		write(first, group&^(1<<first))
		if set &^= group; set != 0 {
			c.text.write("; ")
		}
	}
	return c.text.end()
}

func (c *inspection) alike(i, j int) bool {
	a, b := &c.findings[i], &c.findings[j]
	return a.Reason == b.Reason && c.probes[i].Tag == c.probes[j].Tag && c.place(i) == c.place(j) && slices.Equal(a.Lacking, b.Lacking)
}

// place names where an image was seen, or else everywhere that it was sought.
func (c *inspection) place(i int) string {
	if c.findings[i].Verdict == answer.Exists {
		return c.target.images[i].places[c.findings[i].Endpoint]
	}
	return c.target.images[i].place
}

// writeOthers writes " (nor are a, b and c)", with one or many in the lead.
func (c *inspection) writeOthers(others imageSet, one, many string) {
	if others == 0 {
		return
	}
	if others&(others-1) == 0 {
		many = one
	}
	c.text.write(" (", many)
	for separator := " "; others != 0; {
		c.text.write(separator, c.target.images[others.first()].label)
		if others &= others - 1; others&(others-1) == 0 {
			separator = " and "
		} else {
			separator = ", "
		}
	}
	c.text.write(")")
}

func (c *inspection) sayPresent(stale bool) string {
	verb := " is in "
	if stale {
		verb = " was last seen in "
	}
	return c.sentences(c.all(), func(first int, others imageSet) {
		c.text.write(c.target.images[first].label, " ", c.probes[first].Tag, verb, c.place(first))
		c.writeOthers(others, "as is", "as are")
	})
}

func (c *inspection) sayMissing(set imageSet) string {
	if invalid := c.withReason(set, answer.InvalidVersion); invalid != 0 {
		return c.sayInvalid(invalid.first())
	}
	return c.sentences(set, func(first int, others imageSet) {
		finding := &c.findings[first]
		c.text.write(c.target.images[first].label, " ", c.probes[first].Tag)
		switch finding.Reason {
		case answer.PlatformMissing:
			c.text.write(" in ", c.place(first), " has no image for ", enumerate(stringsOf(finding.Lacking), "or"))
			c.writeOthers(others, "nor has", "nor have")
			return
		case answer.NotMirrored:
			c.text.write(" is released but not in your mirror ", c.place(first))
		case answer.RepositoryNotFound:
			c.text.write(" is not in ", c.place(first), ", which has no such repository")
		default:
			c.text.write(" is not in ", c.place(first))
		}
		c.writeOthers(others, "nor is", "nor are")
		if finding.Reason == answer.NotMirrored {
			c.text.write("; copy ", enumerate(c.upstreamReferences(others|1<<first), "and"))
		}
		if c.move.To.Precision == version.MinorOnly && c.allowMinor {
			c.text.write(", and no other ", c.spellLine(c.move.To.Version), " is listed")
		}
	})
}

func (c *inspection) upstreamReferences(set imageSet) (references []string) {
	for i := range c.findings {
		if set.has(i) {
			references = append(references, c.upstreamReference(i))
		}
	}
	return references
}

func (c *inspection) upstreamReference(i int) string {
	return c.target.images[i].upstream.Name.String() + beforeTag(c.probes[i].Tag) + c.probes[i].Tag
}

func (c *inspection) sayInvalid(i int) string {
	image, tag := &c.target.images[i], c.probes[i].Tag
	switch {
	case c.findings[i].Detail != "":
		return c.findings[i].Detail
	case registry.ValidTag(tag):
		return tag + " is a minor, and " + clip(image.label) + " needs a whole version"
	case len(tag) > version.MaxLength:
		return fmt.Sprintf("%.32q... cannot be a tag of %s, which has at most %d characters", tag, clip(image.label), version.MaxLength)
	default:
		return strconv.Quote(tag) + " cannot be a tag of " + clip(image.label) + `, which has only letters, digits, "_", and after the start "." and "-"`
	}
}

func (c *inspection) sayUnknown(set imageSet) string {
	return c.sentences(set, func(first int, others imageSet) {
		c.text.write("cannot tell whether ", c.target.images[first].label, " ", c.probes[first].Tag, " is in ", c.place(first))
		c.writeOthers(others, "nor", "nor")
		c.text.write(": ", c.findings[first].Detail)
	})
}

func (c *inspection) sayAirGapped(set imageSet) string {
	return c.sentences(set, func(first int, others imageSet) {
		image := &c.target.images[first]
		c.text.write(image.label, " ", c.probes[first].Tag, " would come from the public ", c.place(first))
		c.writeOthers(others, "as would", "as would")
		field := cmp.Or(image.RegistryField, c.registryField, "distributions."+c.d.Name+".registry")
		if c.target.lone() {
			field = "the image's registry"
		}
		c.text.write(", but this site is air-gapped; set ", field, " to your mirror")
	})
}

func (c *inspection) sayStale(set imageSet) string {
	finding := &c.findings[set.first()]
	return "the answer is stale, from " + finding.At.UTC().Format(time.RFC3339) + ": " + finding.Detail
}

// withHint returns a problem's message with the best suggestion, and claims no
// more for that than was seen.
func (c *inspection) withHint(problem *Problem, spelled string) string {
	best, asked := c.suggestions[0], &c.move.To
	c.text.begin()
	c.text.write(problem.Message, "; ")
	switch {
	case problem.Topic != AboutImages || problem.Reason == answer.PlatformMissing: // lists show no platforms
		c.text.write("try ", spelled)
	case asked.Precision == version.Unreadable || problem.Subject != "":
		c.text.write(spelled, " is listed for every image")
	case best.Line() != asked.Version.Line():
		c.text.write("the nearest usable version there is ", spelled)
	case asked.Precision != version.MinorOnly && best.Core() == asked.Version.Core():
		c.text.write("did you mean ", spelled, "?")
	case c.view.partial != "":
		c.text.write("the newest ", c.spellLine(best), " in its partial list is ", spelled)
	case c.view.stable.line(best).newest().Version != best:
		c.text.write("the newest usable ", c.spellLine(best), " there is ", spelled)
	default:
		c.text.write("the newest ", c.spellLine(best), " there is ", spelled)
	}
	return c.text.end()
}

// enumerate joins words as "a, b and c".
func enumerate(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

func stringsOf[T fmt.Stringer](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	return texts
}

// clip bounds the echo of a caller's text. Nothing valid is as long.
func clip(text string) string {
	const longest = 256
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}
