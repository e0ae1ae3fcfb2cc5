package admission

import (
	"cmp"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver"
)

// Kamaji's defaults. Files that are linted have not had them applied.
const (
	kamajiRegistry     = "registry.k8s.io"
	konnectivityServer = kamajiRegistry + "/kas-network-proxy/proxy-server"
	konnectivityAgent  = kamajiRegistry + "/kas-network-proxy/proxy-agent"
)

// PublicImages returns the repositories that the built-in kinds pull by default
// and that belong to no distribution.
func PublicImages() []string { return []string{konnectivityServer, konnectivityAgent} }

func tenantControlPlane(o *Object, c *claim) bool {
	settings := o.get("spec.controlPlane.deployment.registrySettings")
	c.kamaji(settings.get("registry"), c.read(settings.get("tagSuffix")),
		[...]field{settings.get("apiServerImage"), settings.get("controllerManagerImage"), settings.get("schedulerImage")})
	c.kamajiAddons(o.get("spec.addons"))
	return true
}

func kamajiControlPlane(o *Object, c *claim) bool {
	c.kamaji(o.get("spec.registry"), "", [...]field{
		o.get("spec.apiServer.containerImageName"), o.get("spec.controllerManager.containerImageName"), o.get("spec.scheduler.containerImageName"),
	})
	c.kamajiAddons(o.get("spec.addons"))
	return true
}

// kamaji adds the control plane's images, which Kamaji joins as plain text.
func (c *claim) kamaji(home field, suffix string, names [3]field) {
	c.request.RegistryField, c.request.Images = home.path, make([]resolver.Image, 0, 6)
	prefix := cmp.Or(c.read(home), kamajiRegistry)
	for i, component := range controlPlane {
		c.request.Images = append(c.request.Images, resolver.Image{
			Component: component, Registry: prefix, Repository: cmp.Or(c.read(names[i]), component), Verbatim: true, Suffix: suffix,
		})
	}
}

// kamajiAddons adds the images of the add-ons that are on. They ignore the
// control plane's registry settings.
func (c *claim) kamajiAddons(addons field) {
	if proxy := addons.get("kubeProxy"); proxy.set() {
		prefix := proxy.get("imageRepository")
		spec := resolver.Image{Component: "kube-proxy", Registry: cmp.Or(c.read(prefix), kamajiRegistry), Repository: "kube-proxy", RegistryField: prefix.path}
		c.addPart(proxy, pinned(spec, strings.ReplaceAll(c.read(proxy.get("imageTag")), "+", "_")))
	}
	if konnectivity := addons.get("konnectivity"); konnectivity.set() {
		c.konnectivity("konnectivity-server", konnectivity.get("server"), konnectivityServer)
		c.konnectivity("konnectivity-agent", konnectivity.get("agent"), konnectivityAgent)
	}
}

func (c *claim) konnectivity(component string, side field, otherwise string) {
	image := side.get("image")
	spec := resolver.Image{Component: component, Repository: cmp.Or(c.read(image), otherwise), Template: "v0.{minor}.0", RegistryField: image.path}
	c.addPart(side, pinned(spec, c.read(side.get("version"))))
}

// pinned gives an image a tag of its own, if there is one. Since the two are joined
// as text, people also put a digest there, which is then what a node pulls.
func pinned(image resolver.Image, tag string) resolver.Image {
	if tag == "" {
		return image
	}
	if image.Template, image.Tag = "", tag; strings.Contains(image.Repository+tag, "@") {
		image.Repository, image.Tag = registry.SplitReference(image.Repository + ":" + tag)
	}
	return image
}
