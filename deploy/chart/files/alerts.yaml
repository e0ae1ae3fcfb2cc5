# Prometheus rules for tagprobe. Load this file as it is, or set the chart's
# prometheusRule.enabled. docs/runbook.md has a section for each alert.
groups:
  - name: tagprobe
    rules:
      - alert: TagprobeRegistryFailing
        expr: |
          sum by (namespace, job, registry) (rate(tagprobe_registry_requests_total{result!="ok"}[5m]))
            / sum by (namespace, job, registry) (rate(tagprobe_registry_requests_total[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most requests to {{ $labels.registry }} fail, so versions there get stale or unknown answers.

      - alert: TagprobeTagListTooOld
        expr: time() - min by (namespace, job, repository) (tagprobe_tag_list_last_success_timestamp_seconds) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The tags of {{ $labels.repository }} have not been listed within the last hour.

      - alert: TagprobeWatchedVersionGone
        expr: min by (namespace, job, distribution, version) (tagprobe_version_available) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.distribution }} {{ $labels.version }} is not in its registry, so new nodes cannot pull it."

      # A counter's series may begin with its first event, which increase() cannot see.
      # The `unless` in this rule and the next catches that one.
      - alert: TagprobeAdmissionsUnchecked
        expr: |
          count by (namespace, job, kind) (
            increase(tagprobe_admission_reviews_total{result="unchecked"}[15m]) > 0
            or (tagprobe_admission_reviews_total{result="unchecked"} > 0
              unless tagprobe_admission_reviews_total{result="unchecked"} offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: An object of the kind {{ $labels.kind }} was admitted although its version could not be checked.

      # These calls never reach tagprobe, so the counter is the API server's.
      - alert: TagprobeWebhookFailingOpen
        expr: |
          count by (name) (
            increase(apiserver_admission_webhook_fail_open_count{name="versions.tagprobe.internal"}[15m]) > 0
            or (apiserver_admission_webhook_fail_open_count{name="versions.tagprobe.internal"} > 0
              unless apiserver_admission_webhook_fail_open_count{name="versions.tagprobe.internal"} offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: The API server could not reach tagprobe and admitted objects unchecked.

      - alert: TagprobeCertificateExpiring
        expr: min by (namespace, job) (tagprobe_tls_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: tagprobe's serving certificate has less than 14 days left.

      - alert: TagprobeReloadFailed
        expr: min by (namespace, job) (tagprobe_config_last_reload_successful) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: tagprobe refused a changed configuration, certificate or token file. A restarted pod will not start.
