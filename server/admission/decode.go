package admission

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is far above the nesting of real objects. The decoder's own limit is
// ten times this, at which 20 KB of brackets would take megabytes of stack.
const maxDepth = 1000

// decoder reads JSON in one pass, and checks the syntax of what it skips.
type decoder struct {
	*jsontext.Decoder
	data []byte
}

// decode calls read for the one value that data must hold.
func decode(data []byte, read func(decoder) error) error {
	if tooDeep(data) {
		return fmt.Errorf("it is nested more than %d levels deep", maxDepth)
	}
	d := newDecoder(data)
	if err := read(d); err != nil {
		return withoutContent(err)
	}
	if len(bytes.TrimSpace(d.UnreadBuffer())) > 0 {
		return errors.New("more follows the end of its JSON")
	}
	return nil
}

func newDecoder(data []byte) decoder {
	return decoder{jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true)), data}
}

func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= maxDepth {
		return false
	}
	d := newDecoder(data)
	for d.StackDepth() <= maxDepth {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// withoutContent drops the path from a syntax error, since keys can be of any size.
func withoutContent(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("its JSON is invalid at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

// members calls each with the quoted name of every member of the next value,
// which is an object or null. Each must read the member's value.
func (d decoder) members(what string, each func(quotedName []byte) error) error {
	start, err := d.ReadToken()
	if err != nil || start.Kind() == 'n' {
		return err
	}
	if start.Kind() != '{' {
		return errors.New(what + " is not a JSON object")
	}
	for d.PeekKind() != '}' {
		name, err := d.ReadValue()
		if err == nil {
			err = each(name)
		}
		if err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// text reads a string or null.
func (d decoder) text(quotedName []byte, into *string) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '"':
		return fmt.Errorf("%s is not a string", quotedName)
	}
	*into = token.String()
	return nil
}

// raw reads a value as a part of the data, with no copy.
func (d decoder) raw() ([]byte, error) {
	value, err := d.ReadValue()
	end := int(d.InputOffset())
	return d.data[end-len(value) : end], err
}

func (d decoder) skip() error {
	_, err := d.ReadValue()
	return err
}
