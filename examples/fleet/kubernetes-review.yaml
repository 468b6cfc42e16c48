# Reviews a list in three pods, and then kubernetes-merge.yaml joins their reports. Build the image from Dockerfile.
#   kubectl create configmap mcpassay-list --from-file=servers.txt
#   kubectl apply -f kubernetes-review.yaml
#   kubectl wait --for=condition=complete --timeout=6h job/mcpassay-review
#   kubectl apply -f kubernetes-merge.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mcpassay-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mcpassay-review
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 3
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
          env:
            - name: LIST
              value: /list/servers.txt
            - name: SHARDS # the same as completions
              value: "3"
          command:
            - sh
            - -ec
            # Each shard's cache is on the volume, so the pod that replaces a lost one resumes its work.
            # A shard has done its part once its report is there. The merge gives the verdict.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              export MCPASSAY_CACHE="$PWD/cache-$shard"
              rm -f "shard-$shard.json"
              mcpassay review --from "$LIST" --shard "$shard/$SHARDS" --workers 2 --resume --output "shard-$shard.json" ||
                test -s "shard-$shard.json"
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 4Gi
          volumeMounts:
            - name: reports
              mountPath: /reports
            - name: list
              mountPath: /list
              readOnly: true
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: mcpassay-reports
        - name: list
          configMap:
            name: mcpassay-list
