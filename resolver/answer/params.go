package answer

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Param binds a query parameter, which is also a command-line flag, to a field.
// One of Text, List and Flag is set.
type Param struct {
	Name, Usage string
	Text        *string
	List        *List
	Flag        *bool
}

// Params holds the parameters of one question.
type Params []Param

// Encode returns the query string for the fields that are set.
func (ps Params) Encode() string {
	query := url.Values{}
	for _, p := range ps {
		switch {
		case p.Text != nil && *p.Text != "":
			query.Set(p.Name, *p.Text)
		case p.List != nil && len(*p.List) > 0:
			query[p.Name] = *p.List
		case p.Flag != nil && *p.Flag:
			query.Set(p.Name, "true")
		}
	}
	return query.Encode()
}

// Decode sets the fields from a query string. An unknown parameter is an error,
// because a misspelled one would skip a check in silence.
func (ps Params) Decode(query string) error {
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		if nameErr != nil || valueErr != nil {
			return fmt.Errorf("%.64q has a %% that is not an escape; write it as %%25", pair)
		}
		param := ps.find(name)
		if param == nil {
			return fmt.Errorf("unknown parameter %.64q; the parameters are %s", name, ps.names())
		}
		if err := param.set(value); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

func (ps Params) find(name string) *Param {
	for i := range ps {
		if ps[i].Name == name {
			return &ps[i]
		}
	}
	return nil
}

func (ps Params) names() string {
	var names strings.Builder
	for i := range ps {
		if i > 0 {
			names.WriteString(", ")
		}
		names.WriteString(ps[i].Name)
	}
	return names.String()
}

func (p *Param) set(value string) (err error) {
	switch {
	case p.List != nil:
		*p.List = append(*p.List, value)
	case p.Text != nil && *p.Text != "" && *p.Text != value:
		return fmt.Errorf("is given twice, the second time as %.64q; give it once", value)
	case p.Text != nil:
		*p.Text = value
	case value == "":
		*p.Flag = true
	default:
		if *p.Flag, err = strconv.ParseBool(strings.TrimSpace(value)); err != nil {
			return fmt.Errorf("takes true or false, not %.64q", value)
		}
	}
	return nil
}
