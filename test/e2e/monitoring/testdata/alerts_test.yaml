# Cases for `promtool test rules`. Each has a series that must fire and one that must not.
rule_files: [../../../../deploy/chart/files/alerts.yaml]
tests:
  - name: a registry fails for long, another for a moment
    interval: 1m
    input_series:
      - {series: 'tagprobe_registry_requests_total{registry="down", result="ok"}', values: 50x30}
      - {series: 'tagprobe_registry_requests_total{registry="down", result="Timeout"}', values: 0+9x30}
      - {series: 'tagprobe_registry_requests_total{registry="flaky", result="ok"}', values: 0+9x30}
      - {series: 'tagprobe_registry_requests_total{registry="flaky", result="Timeout"}', values: 0+1x30}
      - {series: 'tagprobe_registry_requests_total{registry="asked-once", result="Timeout"}', values: 0 1x29}
    alert_rule_test:
      - {alertname: TagprobeRegistryFailing, eval_time: 9m}
      - alertname: TagprobeRegistryFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, registry: down}
            exp_annotations:
              summary: Most requests to down fail, so versions there get stale or unknown answers.

  - name: one list stops being renewed
    interval: 1m
    input_series:
      - {series: 'tagprobe_tag_list_last_success_timestamp_seconds{repository="old"}', values: 60x90}
      - {series: 'tagprobe_tag_list_last_success_timestamp_seconds{repository="fresh"}', values: 0+60x90}
    alert_rule_test:
      - {alertname: TagprobeTagListTooOld, eval_time: 70m}
      - alertname: TagprobeTagListTooOld
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, repository: old}
            exp_annotations:
              summary: The tags of old have not been listed within the last hour.

  - name: a watched version is pruned, and two replicas see it
    interval: 1m
    input_series:
      - {series: 'tagprobe_version_available{distribution="k3s", version="pruned", instance="a"}', values: 1x4 0x20}
      - {series: 'tagprobe_version_available{distribution="k3s", version="pruned", instance="b"}', values: 1x5 0x20}
      - {series: 'tagprobe_version_available{distribution="k3s", version="kept", instance="a"}', values: 1x25}
    alert_rule_test:
      - {alertname: TagprobeWatchedVersionGone, eval_time: 8m}
      - alertname: TagprobeWatchedVersionGone
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, distribution: k3s, version: pruned}
            exp_annotations:
              summary: k3s pruned is not in its registry, so new nodes cannot pull it.

  - name: one object goes unchecked, on an old replica and on one not yet scraped
    interval: 1m
    input_series:
      - {series: 'tagprobe_admission_reviews_total{kind="Old", result="unchecked"}', values: 0x19 1x40}
      - {series: 'tagprobe_admission_reviews_total{kind="New", result="unchecked"}', values: _x20 1x40}
      - {series: 'tagprobe_admission_reviews_total{kind="Fine", result="unchecked"}', values: 0x60}
      - {series: 'tagprobe_admission_reviews_total{kind="Fine", result="denied"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: TagprobeAdmissionsUnchecked, eval_time: 10m}
      - alertname: TagprobeAdmissionsUnchecked
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Old}
            exp_annotations:
              summary: An object of the kind Old was admitted although its version could not be checked.
          - exp_labels: {severity: warning, kind: New}
            exp_annotations:
              summary: An object of the kind New was admitted although its version could not be checked.
      - {alertname: TagprobeAdmissionsUnchecked, eval_time: 45m}

  - name: the API server fails open for the first time, and later again
    interval: 1m
    input_series:
      - {series: 'apiserver_admission_webhook_fail_open_count{name="versions.tagprobe.internal"}', values: _x10 1x29 2x20}
      - {series: 'apiserver_admission_webhook_fail_open_count{name="other.example.com"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: TagprobeWebhookFailingOpen, eval_time: 5m}
      - alertname: TagprobeWebhookFailingOpen
        eval_time: 12m
        exp_alerts: &failingOpen
          - exp_labels: {severity: warning, name: versions.tagprobe.internal}
            exp_annotations:
              summary: The API server could not reach tagprobe and admitted objects unchecked.
      - {alertname: TagprobeWebhookFailingOpen, eval_time: 35m}
      - {alertname: TagprobeWebhookFailingOpen, eval_time: 45m, exp_alerts: *failingOpen}

  - name: one certificate has 13 days left, another 29
    interval: 1m
    input_series:
      - {series: 'tagprobe_tls_certificate_expiry_timestamp_seconds{job="soon"}', values: 1123200x30}
      - {series: 'tagprobe_tls_certificate_expiry_timestamp_seconds{job="later"}', values: 2505600x30}
    alert_rule_test:
      - alertname: TagprobeCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: soon}
            exp_annotations:
              summary: tagprobe's serving certificate has less than 14 days left.

  - name: one reload stays broken, another is mended
    interval: 1m
    input_series:
      - {series: 'tagprobe_config_last_reload_successful{job="broken"}', values: 1 0x20}
      - {series: 'tagprobe_config_last_reload_successful{job="mended"}', values: 1 0 0 1x20}
    alert_rule_test:
      - {alertname: TagprobeReloadFailed, eval_time: 2m}
      - alertname: TagprobeReloadFailed
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: broken}
            exp_annotations:
              summary: tagprobe refused a changed configuration, certificate or token file. A restarted pod will not start.
