# Gatekeeper calls providers over TLS only: install the chart with api.tls=true.
apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata:
  name: tagprobe
spec:
  # The parameter makes tagprobe answer before Gatekeeper stops waiting. Both must
  # stay below the 3 seconds of Gatekeeper's own webhook.
  url: https://tagprobe.tagprobe.svc/v1/gatekeeper?timeout=2s
  timeout: 2
  # kubectl -n tagprobe get secret tagprobe-tls -o 'jsonpath={.data.ca\.crt}'
  caBundle: CA_BUNDLE
