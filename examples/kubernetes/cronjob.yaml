# Kubernetes keeps the clock; Belfry keeps the overlap policy, the retries and the history.
# Register the subscription disabled, so that only this clock fires it:
#   belfry add sweep/stale-issues --cron "*/30 * * * *" --enabled false --target https://example.com/sweep
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
spec:
  schedule: "*/30 * * * *"
  timeZone: Europe/Berlin
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sweep
              # Your own image, with Node 22.19 or later and the belfry package.
              image: registry.example.com/sweep:1
              command: [npx, --no, belfry]
              # With the Job's name as the key, a pod that is started twice follows the first one's run.
              args: [run, sweep/stale-issues, --idempotency-key, $(JOB_NAME)]
              env:
                - name: JOB_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
              envFrom:
                # Holds BELFRY_URL and BELFRY_TOKEN.
                - secretRef:
                    name: belfry
