# A ClickHouse pod with both services. Add the two containers and the volumes to your own StatefulSet.
#
#   sluice-secrets  the variables of secrets.env, from `sluice setup --write`
#   sluice-config   its two files, as server.xml and users.xml
#   sluice-tls      node.p12 and its password; ClickHouse and Sluice must trust its certificate, for the pod's names
#
# The services have no readiness probe, since one that failed would take the database out of its Service.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: clickhouse
spec:
  serviceName: clickhouse
  selector:
    matchLabels: {app: clickhouse}
  template:
    metadata:
      labels: {app: clickhouse}
    spec:
      # One user for all: the node must be able to rename and delete what DataReceive writes.
      securityContext: {runAsUser: 101, runAsGroup: 101, fsGroup: 101, runAsNonRoot: true}
      terminationGracePeriodSeconds: 60
      containers:
        - name: clickhouse
          image: clickhouse/clickhouse-server:26.7
          volumeMounts:
            - {name: data, mountPath: /var/lib/clickhouse}
            - {name: sluice-config, mountPath: /etc/clickhouse-server/config.d/sluice.xml, subPath: server.xml}
            - {name: sluice-config, mountPath: /etc/clickhouse-server/users.d/sluice.xml, subPath: users.xml}
          readinessProbe:
            httpGet: {path: /ping, port: 8123}
        - name: sluice-receive
          image: sluice
          args: [receive, --url, 'http://127.0.0.1:8123', --listen, 0.0.0.0, --keystore, /etc/sluice/tls/node.p12, --ledger, /var/lib/clickhouse/sluice-ledger]
          env:
            - name: SLUICE_KEYSTORE_PASSWORD
              valueFrom: {secretKeyRef: {name: sluice-tls, key: password}}
          ports:
            - {name: sluice-receive, containerPort: 8471}
          volumeMounts:
            - {name: data, mountPath: /var/lib/clickhouse} # at the same path as the node has it
            - {name: sluice-tls, mountPath: /etc/sluice/tls, readOnly: true}
          startupProbe:
            httpGet: {path: /metrics, port: 8471, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /metrics, port: 8471, scheme: HTTPS}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
        - name: sluice-offload
          image: sluice
          args: [offload, --url, 'http://127.0.0.1:8123', --listen, 0.0.0.0, --keystore, /etc/sluice/tls/node.p12]
          env:
            - name: SLUICE_KEYSTORE_PASSWORD
              valueFrom: {secretKeyRef: {name: sluice-tls, key: password}}
          envFrom:
            - secretRef: {name: sluice-secrets}
          ports:
            - {name: sluice-offload, containerPort: 8472}
          volumeMounts:
            - {name: sluice-tls, mountPath: /etc/sluice/tls, readOnly: true}
          startupProbe:
            httpGet: {path: /metrics, port: 8472, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /metrics, port: 8472, scheme: HTTPS}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {memory: 16Gi}
            limits: {memory: 16Gi}
          securityContext:
            allowPrivilegeEscalation: false
      volumes:
        - {name: sluice-config, secret: {secretName: sluice-config}}
        - {name: sluice-tls, secret: {secretName: sluice-tls}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
