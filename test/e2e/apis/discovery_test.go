package apis_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
)

type groupList struct {
	Items []struct {
		Metadata struct{ Name string }
		Versions []struct {
			Version   string
			Resources []struct{ Resource string }
		}
	}
}

// discover returns each served resource as group/version/resource.
func discover(t *testing.T, server *harness.APIServer) []string {
	t.Helper()
	var served []string
	for _, path := range []string{"/api", "/apis"} {
		for _, group := range getGroups(t, server, path).Items {
			for _, version := range group.Versions {
				for _, resource := range version.Resources {
					served = append(served, group.Metadata.Name+"/"+version.Version+"/"+resource.Resource)
				}
			}
		}
	}
	return served
}

func getGroups(t *testing.T, server *harness.APIServer, path string) (groups groupList) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Accept", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList")
	resp, err := server.Client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&groups); err != nil {
		t.Fatal(err)
	}
	return groups
}
