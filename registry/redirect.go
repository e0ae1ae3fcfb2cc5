package registry

import (
	"net/http"
	"net/netip"
	"net/url"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const maxRedirects = 8

// checkRedirect refuses a redirected request that loops, that would carry a
// secret in its body to another host, or that a registry aims at this machine
// or at a link-local metadata service.
func checkRedirect(request *http.Request) *Error {
	first, hops := request, 0
	for first.Response != nil && first.Response.Request != nil {
		first, hops = first.Response.Request, hops+1
	}
	from, to := first.URL, request.URL
	switch {
	case hops > maxRedirects:
		return failure(answer.RegistryError, "%s redirected more than %d times", from.Host, maxRedirects)
	case to.Host != from.Host && request.Method == http.MethodPost:
		return failure(answer.RegistryError, "%s redirected a login to another host", from.Host)
	case to.Hostname() != from.Hostname() && (address(to).IsLinkLocalUnicast() || isLocal(to) && !isLocal(from)):
		return failure(answer.RegistryError, "%s redirected to a loopback or link-local address", from.Host)
	}
	return nil
}

func isLocal(u *url.URL) bool {
	return u.Hostname() == "localhost" || address(u).IsLoopback() || address(u).IsUnspecified()
}

// address returns the URL's literal IP address, or the zero Addr for a name.
func address(u *url.URL) netip.Addr {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.Unmap()
}
