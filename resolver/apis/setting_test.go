package apis

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseSetting(t *testing.T) {
	for text, want := range map[string]Setting{
		"apps/v1":                    {key: "apps/v1", groupVersion: "apps/v1", enabled: true},
		"apps/v1=":                   {key: "apps/v1", groupVersion: "apps/v1", enabled: true},
		"  apps/v1 = False\r\n":      {key: "apps/v1", value: "False", groupVersion: "apps/v1"},
		"apps/v1/deployments=1":      {key: "apps/v1/deployments", value: "1", groupVersion: "apps/v1", resource: "deployments", enabled: true},
		"v1=false":                   {key: "v1", value: "false", groupVersion: "/v1"},
		"api/v1=false":               {key: "api/v1", value: "false", groupVersion: "/v1"},
		"v1/pods=false":              {key: "v1/pods", value: "false", groupVersion: "/v1"},
		"/v1/pods=false":             {key: "/v1/pods", value: "false", groupVersion: "/v1", resource: "pods"},
		"api/beta=false":             {key: "api/beta", value: "false", groupVersion: "api/beta"},
		"v1beta1.example.com/v1=0\t": {key: "v1beta1.example.com/v1", value: "0", groupVersion: "v1beta1.example.com/v1"},
	} {
		if got, err := ParseSetting(text); err != nil || got != want {
			t.Errorf("ParseSetting(%q) = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestParseSettingNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "write group/version",
		"apps":                      "write group/version",
		"apps/":                     "write group/version",
		"apps/v1/":                  "write group/version",
		"apps/v1/deployments/scale": "write group/version",
		"apps/v1=yes":               "true or false",
		"apps/v1=true,batch/v1":     "one entry at a time",
		"apps /v1":                  "no spaces",
		"apps/\nv1":                 "no spaces",
		strings.Repeat("a/", 300):   "at most 512 bytes",
	} {
		if _, err := ParseSetting(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSetting(%q) failed with %v, want %q in it", text, err, want)
		}
	}
}

func TestSettingsReadBackAndGiveOneLineMessages(t *testing.T) {
	texts := rapid.StringMatching(`\s?(|api|apps|Apps|batch|x)/?(v1|v1beta1|all|ga)(/(pods|Jobs|cronjobs))?(\s?=(|true|false|0|T))?\s?`)
	rapid.Check(t, func(t *rapid.T) {
		var settings []Setting
		for _, text := range rapid.SliceOf(texts).Draw(t, "texts") {
			s, err := ParseSetting(text)
			if err != nil {
				continue
			}
			if again, err := ParseSetting(s.String()); err != nil || again != s {
				t.Fatalf("%q read back as %#v, %v; want %#v", s, again, err, s)
			}
			settings = append(settings, s)
		}
		for _, finding := range Check(1, rapid.IntRange(10, 45).Draw(t, "minor"), settings, settings) {
			if m := finding.Message; m == "" || strings.ContainsAny(m, "\r\n%") {
				t.Fatalf("the message for %s is %q, want one clean line", finding.Setting, m)
			}
		}
	})
}
