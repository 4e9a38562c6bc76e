image: {repository: app}
service: {port: 8080}
resources: {requests: {cpu: 100m}}
autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6, targetCPUUtilizationPercentage: 80}
errorRate: 0
startup: 0s
