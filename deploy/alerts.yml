# Example Prometheus alert rules for colos. docs/monitoring.md describes the metrics.
groups:
  - name: geokey
    rules:
      - alert: GeokeyColoDown
        expr: up{job="geokey"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} does not answer, is not ready, or has been revoked"

      - alert: GeokeySigningFails
        expr: |
          sum by (instance) (rate(geokey_errors_total{code=~"no_holder_reachable|internal"}[5m]))
            > 0.001 * sum by (instance) (rate(geokey_signatures_total[5m]))
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "More than one signature in a thousand fails at {{ $labels.instance }}"

      - alert: GeokeyAlarm
        expr: geokey_alarms > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} met a forged record or a key that it cannot open; its log says which"

      - alert: GeokeyShedding
        expr: rate(geokey_errors_total{code="overloaded"}[5m]) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is refusing a zone's excess requests"

      - alert: GeokeyForwardingSlow
        expr: |
          histogram_quantile(0.99,
            sum by (instance, le) (rate(geokey_request_duration_seconds_bucket{path="forwarded"}[5m]))) > 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "One forwarded request in a hundred takes over a second at {{ $labels.instance }}"

      # A colo probes its peers only while it forwards, so an idle one may hold an old opinion.
      - alert: GeokeyPeerDown
        expr: geokey_peer_up == 0 and on (instance) rate(geokey_forward_attempts_total{kind="first"}[5m]) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.peer }}"

      - alert: GeokeyFeedSilent
        expr: time() - geokey_feed_contact_timestamp_seconds > 60
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} still signs, but is not hearing of deletions or revocations"

      - alert: GeokeyRecordLag
        expr: geokey_record_lag > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is {{ $value }} positions behind control"

      - alert: GeokeyWrongGeneration
        expr: geokey_generation < scalar(max(geokey_generation)) or geokey_generation_held == 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} lacks the fleet's active generation"

      - alert: GeokeyCertificateExpiring
        expr: min by (zone, id) (geokey_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        labels: { severity: ticket }
        annotations:
          summary: "Certificate {{ $labels.id }} of zone {{ $labels.zone }} expires within 14 days"
