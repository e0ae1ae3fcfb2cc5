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
func (c *inspection) sentences(set imageSet, write func(text *strings.Builder, first int, others imageSet)) string {
	var text strings.Builder
	text.Grow(256)
	for set != 0 {
		first := set.first()
		group := c.those(set, func(i int) bool { return c.alike(first, i) })
		if set &^= group; text.Len() > 0 {
			text.WriteString("; ")
		}
		write(&text, first, group&^(1<<first))
	}
	return text.String()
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

func writeAll(text *strings.Builder, words ...string) {
	for _, word := range words {
		text.WriteString(word)
	}
}

// writeOthers writes " (nor are a, b and c)", with one or many in the lead.
func (c *inspection) writeOthers(text *strings.Builder, others imageSet, one, many string) {
	if others == 0 {
		return
	}
	if others&(others-1) == 0 {
		many = one
	}
	writeAll(text, " (", many)
	for separator := " "; others != 0; {
		writeAll(text, separator, c.target.images[others.first()].label)
		if others &= others - 1; others&(others-1) == 0 {
			separator = " and "
		} else {
			separator = ", "
		}
	}
	text.WriteByte(')')
}

func (c *inspection) sayPresent(stale bool) string {
	verb := " is in "
	if stale {
		verb = " was last seen in "
	}
	return c.sentences(c.all(), func(text *strings.Builder, first int, others imageSet) {
		writeAll(text, c.target.images[first].label, " ", c.probes[first].Tag, verb, c.place(first))
		c.writeOthers(text, others, "as is", "as are")
	})
}

func (c *inspection) sayMissing(set imageSet) string {
	if invalid := c.withReason(set, answer.InvalidVersion); invalid != 0 {
		return c.sayInvalid(invalid.first())
	}
	return c.sentences(set, func(text *strings.Builder, first int, others imageSet) {
		finding := &c.findings[first]
		writeAll(text, c.target.images[first].label, " ", c.probes[first].Tag)
		switch finding.Reason {
		case answer.PlatformMissing:
			writeAll(text, " in ", c.place(first), " has no image for ", enumerate(stringsOf(finding.Lacking), "or"))
			c.writeOthers(text, others, "nor has", "nor have")
			return
		case answer.NotMirrored:
			writeAll(text, " is released but not in your mirror ", c.place(first))
		case answer.RepositoryNotFound:
			writeAll(text, " is not in ", c.place(first), ", which has no such repository")
		default:
			writeAll(text, " is not in ", c.place(first))
		}
		c.writeOthers(text, others, "nor is", "nor are")
		if finding.Reason == answer.NotMirrored {
			writeAll(text, "; copy ", enumerate(c.upstreamReferences(others|1<<first), "and"))
		}
		if c.move.To.Precision == version.MinorOnly && c.allowMinor {
			writeAll(text, ", and no other ", c.spellLine(c.move.To.Version), " is listed")
		}
	})
}

func (c *inspection) upstreamReferences(set imageSet) (references []string) {
	for i := range c.findings {
		if set.has(i) {
			references = append(references, reference(c.target.images[i].upstream.Name.String(), c.probes[i].Tag))
		}
	}
	return references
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
	return c.sentences(set, func(text *strings.Builder, first int, others imageSet) {
		writeAll(text, "cannot tell whether ", c.target.images[first].label, " ", c.probes[first].Tag, " is in ", c.place(first))
		c.writeOthers(text, others, "nor", "nor")
		writeAll(text, ": ", c.findings[first].Detail)
	})
}

func (c *inspection) sayAirGapped(set imageSet) string {
	return c.sentences(set, func(text *strings.Builder, first int, others imageSet) {
		image := &c.target.images[first]
		writeAll(text, image.label, " ", c.probes[first].Tag, " would come from the public ", c.place(first))
		c.writeOthers(text, others, "as would", "as would")
		field := cmp.Or(image.RegistryField, c.registryField, "distributions."+c.d.Name+".registry")
		if c.target.lone() {
			field = "the image's registry"
		}
		writeAll(text, ", but this site is air-gapped; set ", field, " to your mirror")
	})
}

func (c *inspection) sayStale(set imageSet) string {
	finding := &c.findings[set.first()]
	return "the answer is stale, from " + finding.At.UTC().Format(time.RFC3339) + ": " + finding.Detail
}

// sayHint offers the best suggestion, and claims no more for it than was seen.
func (c *inspection) sayHint(problem *Problem, spelled string) string {
	best, asked := c.suggestions[0], &c.move.To
	switch {
	case problem.Topic != AboutImages || problem.Reason == answer.PlatformMissing: // lists show no platforms
		return "try " + spelled
	case asked.Precision == version.Unreadable || problem.Subject != "":
		return spelled + " is listed for every image"
	case best.Line() != asked.Version.Line():
		return "the nearest usable version there is " + spelled
	case asked.Precision != version.MinorOnly && best.Core() == asked.Version.Core():
		return "did you mean " + spelled + "?"
	case c.view.partial != "":
		return "the newest " + c.spellLine(best) + " in its partial list is " + spelled
	}
	if c.view.stable.line(best).newest().Version != best {
		return "the newest usable " + c.spellLine(best) + " there is " + spelled
	}
	return "the newest " + c.spellLine(best) + " there is " + spelled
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
