---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: teardown
      namespace: clusterops-teardown
    data:
      # The playbook's variables.
      inventory.yml: |
        all:
          hosts:
            localhost:
              openstack_credentials_from_cluster: true
      # The event source's arguments.
      source.yml: |
        hook_host: 0.0.0.0
        hook_certfile: /etc/teardown-tls/tls.crt
        hook_keyfile: /etc/teardown-tls/tls.key
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: pod
        contexts:
          - {name: pod, context: {cluster: pod, user: pod}}
        clusters:
          - name: pod
            cluster:
              server: https://kubernetes.default.svc
              certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
        users:
          - name: pod
            user:
              tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: teardown
      namespace: clusterops-teardown
    spec:
      replicas: 1
      selector:
        matchLabels: {app.kubernetes.io/name: clusterops-teardown}
      template:
        metadata:
          labels: {app.kubernetes.io/name: clusterops-teardown}
        spec:
          serviceAccountName: teardown
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            # The image's entry point adds the user to /etc/passwd, which this group may write.
            runAsGroup: 0
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: rulebook
              # Build it from decision-environment.yml.
              image: registry.example.org/clusterops-teardown-de:1.1.0
              args:
                - ansible-rulebook
                - --rulebook=clusterops.teardown.teardown
                - --inventory=/etc/teardown/inventory.yml
                - --vars=/etc/teardown/source.yml
              env:
                - {name: K8S_AUTH_KUBECONFIG, value: /etc/teardown/kubeconfig}
                - {name: HOME, value: /tmp}
              ports:
                - {name: hook, containerPort: 9443}
              readinessProbe:
                tcpSocket: {port: hook}
              resources:
                requests: {cpu: 200m, memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: settings, mountPath: /etc/teardown, readOnly: true}
                - {name: tls, mountPath: /etc/teardown-tls, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: settings, configMap: {name: teardown}}
            - {name: tls, secret: {secretName: teardown-hook}}
            - {name: tmp, emptyDir: {}}

  - apiVersion: v1
    kind: Service
    metadata:
      name: teardown-hook
      namespace: clusterops-teardown
    spec:
      selector: {app.kubernetes.io/name: clusterops-teardown}
      ports:
        - {name: hook, port: 443, targetPort: hook}

  # clusterctl installs cert-manager on every management cluster.
  - apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata:
      name: self-signed
      namespace: clusterops-teardown
    spec:
      selfSigned: {}

  - apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      name: teardown-hook
      namespace: clusterops-teardown
    spec:
      secretName: teardown-hook
      dnsNames: [teardown-hook.clusterops-teardown.svc]
      issuerRef: {name: self-signed}
