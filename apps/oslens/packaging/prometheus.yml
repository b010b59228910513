# The token file holds the token of an agent that has the permission metrics:read.
scrape_configs:
  # The systemd service, on the same machine.
  - job_name: oslens
    authorization:
      credentials_file: /etc/prometheus/oslens.token
    static_configs:
      - targets: ["127.0.0.1:5050"]

  # The DaemonSet, from inside its cluster.
  - job_name: oslens-nodes
    scheme: https
    authorization:
      credentials_file: /etc/prometheus/oslens.token
    tls_config:
      ca_file: /etc/prometheus/oslens-ca.crt
      server_name: oslens # a name in the certificate of the Secret oslens-tls
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - {role: pod, label: app.kubernetes.io/name=oslens}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_node_name], target_label: instance}
