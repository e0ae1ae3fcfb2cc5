webhook: {failurePolicy: Fail}
tls: {mode: secret, secretName: serving, clientCAConfigMap: ca}
api: {enabled: true, tls: true, tokenSecret: token}
# Nothing on this node enforces the policy or measures load, but the autoscaler brings up the second pod.
networkPolicy: {enabled: true, egressPorts: [5000]}
autoscaling: {enabled: true}
config:
  cache: {ttl: 2s, missTTL: 1s}
