package answer

import "strings"

// Text returns the message, as a line.
func (a *Answer) Text() string { return a.Message + "\n" }

// Text returns the message, as a line.
func (p *Plan) Text() string { return p.Message + "\n" }

// Text returns a line for each version, with what is wrong with it, if anything,
// after a tab. If the versions could not be listed, it returns the message.
func (v *Versions) Text() string {
	if v.Verdict != Exists {
		return v.Message + "\n"
	}
	var text strings.Builder
	for _, release := range v.Versions {
		text.WriteString(release.Version)
		if !release.Complete {
			text.WriteString("\tlacks " + strings.Join(release.Unlisted, ", "))
		}
		if !release.Allowed {
			text.WriteString("\tnot allowed")
		}
		text.WriteByte('\n')
	}
	return text.String()
}
