apiVersion: 1
providers:
  - name: Fervor
    type: file
    options:
      path: /etc/grafana/dashboards
