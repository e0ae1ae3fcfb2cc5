package admission

import (
	"strings"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/apis"
)

// addFlags finds --runtime-config among kube-apiserver's arguments, which kinds
// write as a map, as a list of names and values, or as a list of words.
func (c *claim) addFlags(arguments field) {
	if !strings.Contains(arguments.json, "runtime") {
		return
	}
	if flag := arguments.firstSet("runtime-config", "--runtime-config"); flag.set() {
		c.addAPIs(flag, flag.string())
	}
	awaited := false
	arguments.items(func(argument field) {
		name, value, hasValue := strings.Cut(argument.string(), "=")
		switch {
		case strings.HasPrefix(argument.json, "{"):
			argument, name = argument.get("value"), argument.get("name").string()
			value, hasValue = argument.string(), true
		case awaited:
			name, value, hasValue = "runtime-config", argument.string(), true
		}
		named := strings.ReplaceAll(strings.TrimLeft(name, "- "), "_", "-") == "runtime-config"
		if awaited = named && !hasValue; named {
			c.addAPIs(argument, value)
		}
	})
}

func (c *claim) addAPIs(at field, list string) {
	for entry := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(entry) != "" {
			c.addAPI(at, entry)
		}
	}
}

// addAPI takes one entry. One that cannot be read only draws a warning.
func (c *claim) addAPI(at field, entry string) {
	setting, err := apis.ParseSetting(entry)
	switch {
	case err != nil && len(c.remarks) < maxFindings:
		c.remarks = append(c.remarks, remark{at, err.Error()})
	case err != nil:
	case len(c.request.API) == resolver.MaxRepeats:
		c.unreadAPIs = at
	default:
		text := setting.String()
		c.request.API = append(c.request.API, text)
		c.places = append(c.places, place{resolver.AboutAPI, text, at.withText(text)})
	}
}
