# Joins the reports of kubernetes-review.yaml. Its log has the summary, and its exit code is the fleet's.
apiVersion: batch/v1
kind: Job
metadata:
  name: mcpassay-merge
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: mcpassay
          image: registry.example.com/mcpassay:0.1.0
          workingDir: /reports
          securityContext:
            allowPrivilegeEscalation: false
          command:
            - sh
            - -ec
            - |
              if [ -s fleet.json ]; then mv fleet.json last.json; fi
              mcpassay merge shard-*.json --output fleet.json > /dev/null || test -s fleet.json
              if [ -s last.json ]; then set -- --since last.json; fi
              mcpassay merge fleet.json "$@" --output fleet.html
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: mcpassay-reports
