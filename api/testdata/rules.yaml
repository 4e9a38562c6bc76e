# Each case is put both to the API server and to CanarySpec.Validate.
#
#   spec        merged into a Deployment's Canary with port 80, interval 1m, threshold 2 and stepWeight 10
#   warned      the fields that Validate warns of, in order
#   refused     the field that both refuse, in the same words
#   stored      the schema cannot tell, so only Validate refuses
#   schemaOnly  Flagger's schema has no such field, so only the server has to refuse
#   standard    the server refuses in its own words, for an enum, a pattern or a limit

# Steps
- case: a plain weighted release
  spec: {analysis: {maxWeight: 50}}
- case: no interval and no threshold
  spec: {analysis: {interval: null, threshold: null}}
- case: the zero values that Flagger writes back
  spec: {service: {portDiscovery: false, targetPort: 0}, analysis: {maxWeight: 0, webhooks: [{name: w, url: "http://tester/", type: "", muteAlert: false}], alerts: [{name: a, severity: "", providerRef: {name: chat}}]}}
- case: negative numbers that have a default
  spec: {progressDeadlineSeconds: -1, analysis: {threshold: -1, maxWeight: -1, stepWeightPromotion: -1}}
  warned: [analysis.maxWeight, analysis.threshold, analysis.stepWeightPromotion, progressDeadlineSeconds]
- case: a stepWeight above 100 is capped
  spec: {analysis: {stepWeight: 150}}
  warned: [analysis.stepWeight]
- case: a stepWeight above maxWeight is capped
  spec: {analysis: {stepWeight: 60, maxWeight: 50}}
  warned: [analysis.stepWeight]
- case: a maxWeight of 100
  spec: {analysis: {maxWeight: 100}}
- case: a maxWeight above 100
  spec: {analysis: {maxWeight: 150}}
  refused: analysis.maxWeight
- case: a maxWeight above 100 beside settings that are off
  spec: {skipAnalysis: false, provider: istio, analysis: {maxWeight: 101, iterations: 0, stepWeights: []}}
  refused: analysis.maxWeight
- case: a maxWeight that stepWeights overrides
  spec: {analysis: {stepWeight: null, stepWeights: [10, 50], maxWeight: 150}}
  warned: [analysis.maxWeight]
- case: weights that iterations overrides
  spec: {analysis: {iterations: 3, maxWeight: 150, stepWeights: [50, 0]}}
  warned: [analysis.stepWeight, analysis.maxWeight, analysis.stepWeights]
- case: weights that the kubernetes provider ignores
  spec: {provider: kubernetes, analysis: {stepWeight: null, stepWeights: [50, 0], maxWeight: 150}}
  warned: [analysis.maxWeight, analysis.stepWeights]
- case: the kubernetes provider needs no strategy
  spec: {provider: kubernetes, analysis: {stepWeight: null, iterations: 0}}
- case: rising stepWeights
  spec: {analysis: {stepWeight: null, stepWeights: [1, 10, 100]}}
- case: stepWeights beside stepWeight
  spec: {analysis: {stepWeights: [5, 50]}}
  warned: [analysis.stepWeight]
- case: stepWeights that end above 100
  spec: {analysis: {stepWeight: null, stepWeights: [10, 150]}}
  warned: [analysis.stepWeights]
- case: stepWeights that repeat
  spec: {analysis: {stepWeight: null, stepWeights: [10, 50, 50]}}
  warned: [analysis.stepWeights]
- case: falling stepWeights
  spec: {analysis: {stepWeight: null, stepWeights: [10, 50, 30]}}
  refused: analysis.stepWeights
- case: stepWeights that begin at 0
  spec: {analysis: {stepWeight: null, stepWeights: [0, 10]}}
  refused: analysis.stepWeights
- case: no strategy
  spec: {analysis: {stepWeight: 0}}
  refused: analysis
  stored: true
- case: no analysis
  spec: {analysis: null}
  refused: analysis
  stored: true
- case: the most iterations
  spec: {analysis: {stepWeight: null, iterations: 10000}}
- case: too many iterations
  spec: {analysis: {stepWeight: null, iterations: 10001}}
  refused: analysis.iterations
  stored: true
- case: ready thresholds of 0 and 100
  spec: {analysis: {primaryReadyThreshold: 0, canaryReadyThreshold: 100}}
- case: ready thresholds that are no percentages
  spec: {analysis: {primaryReadyThreshold: -5, canaryReadyThreshold: 150}}
  warned: [analysis.primaryReadyThreshold, analysis.canaryReadyThreshold]
- case: a mirrorWeight without mirror
  spec: {analysis: {mirrorWeight: 10}}
  warned: [analysis.mirrorWeight]
- case: a mirrorWeight above 100
  spec: {analysis: {mirror: true, mirrorWeight: 150}}
  warned: [analysis.mirrorWeight]
- case: mirror beside match
  spec: {analysis: {mirror: true, match: [{headers: {x-beta: {suffix: "on"}}}]}}
  warned: [analysis.mirror]
- case: a header with two conditions
  spec: {analysis: {match: [{headers: {x-beta: {prefix: a, suffix: b}}}]}}
  refused: analysis.match[0].headers.x-beta
  standard: true
- case: a query parameter with two conditions
  spec: {analysis: {match: [{queryParams: {beta: {exact: a, regex: b}}}]}}
  refused: analysis.match[0].queryParams.beta
  standard: true

# skipAnalysis
- case: skipAnalysis with no analysis
  spec: {skipAnalysis: true, analysis: null}
- case: skipAnalysis with a maxWeight above 100
  spec: {skipAnalysis: true, analysis: {maxWeight: 150}}
  warned: [analysis.maxWeight]
- case: skipAnalysis with falling stepWeights
  spec: {skipAnalysis: true, analysis: {stepWeight: null, stepWeights: [50, 10, 0]}}
  warned: [analysis.stepWeights]
- case: skipAnalysis with broken metrics
  spec: {skipAnalysis: true, analysis: {metrics: [{name: typo}, {name: m, query: q, thresholdRange: {min: 2, max: 1}}]}}
  warned: ["analysis.metrics[0].name", "analysis.metrics[1].thresholdRange.min"]

# Durations
- case: durations in hours, fractions and several units
  spec: {analysis: {interval: 1h, metrics: [{name: m, query: q, interval: 1.5m}], webhooks: [{name: w, url: "http://tester/", timeout: 1m30s}]}}
- case: an empty interval
  spec: {analysis: {interval: ""}}
- case: an interval that only begins like a duration
  spec: {analysis: {interval: 1minute}}
  warned: [analysis.interval]
- case: an interval without a unit
  spec: {analysis: {interval: "60"}}
  refused: analysis.interval
- case: a negative interval
  spec: {analysis: {interval: -1m}}
  refused: analysis.interval
- case: a metric's interval in words
  spec: {analysis: {metrics: [{name: m, query: q, interval: soon}]}}
  refused: analysis.metrics[0].interval
- case: a webhook's timeout in words
  spec: {analysis: {webhooks: [{name: w, url: "http://tester/", timeout: soon}]}}
  refused: analysis.webhooks[0].timeout

# Metrics
- case: min equal to max
  spec: {analysis: {metrics: [{name: m, query: q, thresholdRange: {min: 1, max: 1}}]}}
- case: min above max
  spec: {analysis: {metrics: [{name: a, query: q}, {name: b, query: q, thresholdRange: {min: 99.5, max: 99}}]}}
  refused: analysis.metrics[1].thresholdRange.min
- case: a threshold beside a range
  spec: {analysis: {metrics: [{name: m, query: q, threshold: 5, thresholdRange: {max: 1}}]}}
  warned: ["analysis.metrics[0].threshold"]
- case: an empty range
  spec: {analysis: {metrics: [{name: m, query: q, thresholdRange: {}}]}}
  warned: ["analysis.metrics[0].thresholdRange"]
- case: built-ins without bounds
  spec: {analysis: {metrics: [{name: request-success-rate}, {name: request-duration}]}}
  warned: ["analysis.metrics[0]", "analysis.metrics[1]"]
- case: an unknown metric
  spec: {analysis: {metrics: [{name: request-sucess-rate, threshold: 99}]}}
  refused: analysis.metrics[0].name
  stored: true
- case: a template without a name
  spec: {analysis: {metrics: [{name: m, templateRef: {name: ""}}]}}
  refused: analysis.metrics[0].templateRef.name
  stored: true
- case: a query beside a template
  spec: {analysis: {metrics: [{name: m, query: q, templateRef: {name: t}}]}}
  warned: ["analysis.metrics[0].query"]
- case: variables on a built-in
  spec: {analysis: {metrics: [{name: request-duration, threshold: 500, templateVariables: {a: b}}]}}
  warned: ["analysis.metrics[0].templateVariables"]
- case: a hold with a deadline
  spec: {analysis: {metrics: [{name: request-duration, threshold: 500, minSamples: 50, onNoData: hold, holdDeadline: 1.5m}]}}
- case: a deadline with no hold
  spec: {analysis: {metrics: [{name: m, query: q, onError: fail, holdDeadline: 5m}]}}
  refused: analysis.metrics[0].holdDeadline
  schemaOnly: true
- case: a hold of no length
  spec: {analysis: {metrics: [{name: m, query: q, onError: hold, holdDeadline: 0s}]}}
  refused: analysis.metrics[0].holdDeadline
  schemaOnly: true
- case: a deadline in words
  spec: {analysis: {metrics: [{name: m, query: q, onError: hold, holdDeadline: 5minutes}]}}
  refused: analysis.metrics[0].holdDeadline
  schemaOnly: true
- case: an unknown policy
  spec: {analysis: {metrics: [{name: m, query: q, onNoData: pass}]}}
  refused: analysis.metrics[0].onNoData
  schemaOnly: true
- case: negative minSamples
  spec: {analysis: {metrics: [{name: request-duration, threshold: 500, minSamples: -1}]}}
  refused: analysis.metrics[0].minSamples
  schemaOnly: true
- case: minSamples on a query with a built-in name
  spec: {analysis: {metrics: [{name: request-duration, query: q, minSamples: 5}]}}
  refused: analysis.metrics[0].minSamples
  stored: true

# Webhooks, alerts and cookies
- case: a webhook that cannot be called
  spec: {analysis: {webhooks: [{name: w, type: event, url: tester/hook, retries: -1}]}}
  warned: ["analysis.webhooks[0].url", "analysis.webhooks[0].retries"]
- case: an unknown type of webhook
  spec: {analysis: {webhooks: [{name: w, type: prerollout, url: "http://tester/"}]}}
  refused: analysis.webhooks[0].type
  standard: true
- case: hooks that run Jobs
  spec: {analysis: {webhooks: [{name: a, job: {cronJobRef: {name: load}}}, {name: b, type: pre-rollout, job: {cronJobRef: {name: smoke}}, metadata: {suite: all}}]}}
- case: a hook with neither a url nor a job
  spec: {analysis: {webhooks: [{name: w}]}}
  warned: ["analysis.webhooks[0].url"]
  refused: analysis.webhooks[0].url
  schemaOnly: true
- case: a hook with both a url and a job
  spec: {analysis: {webhooks: [{name: w, url: "http://tester/", job: {cronJobRef: {name: smoke}}}]}}
  refused: analysis.webhooks[0].job
  stored: true
- case: a job at a gate
  spec: {analysis: {webhooks: [{name: w, type: confirm-promotion, job: {cronJobRef: {name: smoke}}}]}}
  refused: analysis.webhooks[0].job
  stored: true
- case: a job from another namespace
  spec: {analysis: {webhooks: [{name: w, job: {cronJobRef: {name: bank/backup}}}]}}
  refused: analysis.webhooks[0].job.cronJobRef.name
  stored: true
- case: a job with the settings of a call, and two keys for one variable
  spec: {analysis: {webhooks: [{name: w, job: {cronJobRef: {name: smoke}}, disableTLS: true, metadata: {a-b: x, a.b: z}}]}}
  warned: ["analysis.webhooks[0].disableTLS"]
  refused: analysis.webhooks[0].metadata
  stored: true
- case: an unknown severity
  spec: {analysis: {alerts: [{name: a, severity: fatal, providerRef: {name: chat}}]}}
  refused: analysis.alerts[0].severity
  standard: true
- case: two cookies
  spec: {analysis: {sessionAffinity: {cookieName: a, primaryCookieName: b, maxAge: 0}}}
- case: equal cookie names, even with skipAnalysis
  spec: {skipAnalysis: true, analysis: {sessionAffinity: {cookieName: a, primaryCookieName: a}}}
  refused: analysis.sessionAffinity.primaryCookieName
- case: a cookie without a name
  spec: {analysis: {sessionAffinity: {cookieName: ""}}}
  refused: analysis.sessionAffinity.cookieName
  standard: true
- case: an unknown sameSite
  spec: {analysis: {sessionAffinity: {cookieName: a, sameSite: lax}}}
  refused: analysis.sessionAffinity.sameSite
  standard: true
- case: cookies in a blue/green release
  spec: {analysis: {stepWeight: null, iterations: 3, sessionAffinity: {cookieName: a}}}
  warned: [analysis.sessionAffinity]

# References
- case: an unknown kind of target
  spec: {targetRef: {kind: CronJob}}
  refused: targetRef.kind
- case: a target without a name
  spec: {targetRef: {name: ""}}
  refused: targetRef.name
  stored: true
- case: an ingressRef of another kind
  spec: {ingressRef: {apiVersion: v1, kind: Service, name: shop}}
  refused: ingressRef.kind
- case: a routeRef of another kind
  spec: {routeRef: {apiVersion: v1, kind: HTTPRoute, name: shop}}
  refused: routeRef.kind
- case: an upstreamRef of another kind
  spec: {upstreamRef: {apiVersion: v1, kind: Service, name: shop}}
  refused: upstreamRef.kind
  standard: true
- case: an unknown kind of autoscaler
  spec: {autoscalerRef: {apiVersion: v1, kind: VerticalPodAutoscaler, name: shop}}
  refused: autoscalerRef.kind
  standard: true
- case: queries for an HPA
  spec: {autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop, primaryScalerQueries: {a: b}}}
  warned: [autoscalerRef.primaryScalerQueries]
- case: a primary of fixed size
  spec: {autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop, primaryScalerReplicas: {minReplicas: 3, maxReplicas: 3}}}
- case: minReplicas above maxReplicas
  spec: {autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop, primaryScalerReplicas: {minReplicas: 4, maxReplicas: 3}}}
  refused: autoscalerRef.primaryScalerReplicas.minReplicas
- case: minReplicas of 0
  spec: {autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop, primaryScalerReplicas: {minReplicas: 0}}}
  refused: autoscalerRef.primaryScalerReplicas.minReplicas
  standard: true
- case: maxReplicas of 0
  spec: {autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop, primaryScalerReplicas: {maxReplicas: 0}}}
  refused: autoscalerRef.primaryScalerReplicas.maxReplicas
  standard: true
- case: a Knative Service needs no service
  spec: {provider: knative, service: null, targetRef: {apiVersion: serving.knative.dev/v1, kind: Service}}
- case: a Knative Service with the port 0 that Flagger writes back
  spec: {provider: knative, service: {port: 0}, targetRef: {apiVersion: serving.knative.dev/v1, kind: Service}}
- case: a Knative Service without its provider
  spec: {targetRef: {apiVersion: serving.knative.dev/v1, kind: Service}}
  refused: provider
- case: the knative provider with a core Service
  spec: {provider: knative, targetRef: {apiVersion: v1, kind: Service}}
  refused: targetRef
- case: a Knative Service with an autoscaler
  spec: {provider: knative, targetRef: {apiVersion: serving.knative.dev/v1, kind: Service}, autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: shop}}
  refused: autoscalerRef

# Services
- case: no service, which leaves the port to the app
  spec: {service: null}
- case: a DaemonSet in place
  spec: {mode: InPlace, targetRef: {kind: DaemonSet}}
  refused: mode
  stored: true
- case: a port above 65535
  spec: {service: {port: 65536}}
  refused: service.port
  stored: true
- case: a targetPort above 65535
  spec: {service: {targetPort: 65536}}
  refused: service.targetPort
- case: a targetPort that is a number in quotes
  spec: {service: {targetPort: "8080"}}
  refused: service.targetPort
  stored: true
- case: a port name in capitals
  spec: {service: {portName: HTTP}}
  refused: service.portName
  stored: true
- case: a protocol with a space
  spec: {service: {appProtocol: http 2}}
  refused: service.appProtocol
  stored: true
- case: an unknown trafficDistribution
  spec: {service: {trafficDistribution: Nearest}}
  refused: service.trafficDistribution
  standard: true
- case: the longest name
  spec: {service: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
- case: a name with no room for -primary
  spec: {service: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  refused: service.name
  stored: true
- case: a target whose name has a dot
  spec: {targetRef: {name: shop.v2}}
  refused: targetRef.name
  stored: true
- case: a target whose name has a dot, behind a Service of another name
  spec: {targetRef: {name: shop.v2}, service: {name: shop}}
- case: an invalid label key
  spec: {service: {apex: {labels: {my team: a}}}}
  refused: service.apex.labels[my team]
  stored: true
- case: an invalid label value
  spec: {service: {primary: {labels: {team: a b}}}}
  refused: service.primary.labels[team]
  stored: true
- case: an invalid annotation key
  spec: {service: {canary: {annotations: {a/b/c: d, Example.com/Note: any text}}}}
  refused: service.canary.annotations[a/b/c]
  stored: true

# Routes
- case: a gateway without a name
  spec: {service: {gatewayRefs: [{name: ""}]}}
  refused: service.gatewayRefs[0].name
  standard: true
- case: a gateway's group with a version
  spec: {service: {gatewayRefs: [{name: public, group: gateway.networking.k8s.io/v1}]}}
  refused: service.gatewayRefs[0].group
  standard: true
- case: a gateway's kind that begins with a digit
  spec: {service: {gatewayRefs: [{name: public, kind: 1Gateway}]}}
  refused: service.gatewayRefs[0].kind
  standard: true
- case: a gateway's namespace in capitals
  spec: {service: {gatewayRefs: [{name: public, namespace: Edge}]}}
  refused: service.gatewayRefs[0].namespace
  standard: true
- case: a gateway's section with an underscore
  spec: {service: {gatewayRefs: [{name: public, sectionName: web_secure}]}}
  refused: service.gatewayRefs[0].sectionName
  standard: true
- case: a gateway's port above 65535
  spec: {service: {gatewayRefs: [{name: public, port: 70000}]}}
  refused: service.gatewayRefs[0].port
  standard: true
- case: a mirror without a backend
  spec: {service: {mirror: [{}]}}
  warned: ["service.mirror[0].backendRef"]
- case: a mirror to a Service without a port
  spec: {service: {mirror: [{backendRef: {name: recorder}}]}}
  refused: service.mirror[0].backendRef.port
- case: a mirror to another kind without a port
  spec: {service: {mirror: [{backendRef: {group: example.com, kind: Bucket, name: recorder}}]}}
- case: a path with two conditions
  spec: {service: {match: [{uri: {exact: /a, prefix: /b}}]}}
  refused: service.match[0].uri
  standard: true
- case: an origin with two conditions
  spec: {service: {corsPolicy: {allowOrigins: [{exact: a, prefix: b}]}}}
  refused: service.corsPolicy.allowOrigins[0]
  standard: true
- case: two ways to balance
  spec: {service: {trafficPolicy: {loadBalancer: {simple: RANDOM, consistentHash: {useSourceIp: true}}}}}
  refused: service.trafficPolicy.loadBalancer
- case: two keys to hash
  spec: {service: {trafficPolicy: {loadBalancer: {consistentHash: {useSourceIp: true, httpHeaderName: x-user}}}}}
  refused: service.trafficPolicy.loadBalancer.consistentHash
- case: an unknown way to balance
  spec: {service: {trafficPolicy: {loadBalancer: {simple: FASTEST}}}}
  refused: service.trafficPolicy.loadBalancer.simple
  standard: true
- case: an unknown upgrade policy
  spec: {service: {trafficPolicy: {connectionPool: {http: {h2UpgradePolicy: ALWAYS}}}}}
  refused: service.trafficPolicy.connectionPool.http.h2UpgradePolicy
  standard: true
- case: an unknown TLS mode
  spec: {service: {trafficPolicy: {tls: {mode: STRICT}}}}
  refused: service.trafficPolicy.tls.mode
  standard: true

# Comparison
- case: both built-in comparisons with no settings
  spec: {analysis: {comparison: {errorRate: {}, latency: {}}}}
- case: a comparison with every setting
  spec: {analysis: {comparison: {falseAlarmPercent: 0.5, holdDeadline: 20m, errorRate: {toleratedRatio: 1, floorPercent: 0, warmUp: 0s}, latency: {percentile: 99, fastEnough: 50ms}, custom: [{name: declined, interval: 2m, badRef: {name: a}, totalRef: {name: b}}]}}}
- case: a comparison of nothing
  spec: {analysis: {comparison: {}}}
  refused: analysis.comparison
  stored: true
- case: usage and a watch beside the error rate, and a kept pod
  spec: {analysis: {keepFailedPod: 1h, comparison: {errorRate: {}, cpu: {floor: 100}, memory: {toleratedRatio: 2}, watchAfterPromotion: 30m}}}
- case: a comparison of CPU and no check
  spec: {analysis: {metrics: [], comparison: {cpu: {}}}}
  refused: analysis.comparison
  stored: true
- case: a watch of two days
  spec: {analysis: {comparison: {errorRate: {}, watchAfterPromotion: 48h}}}
  refused: analysis.comparison.watchAfterPromotion
  stored: true
- case: a kept pod of a DaemonSet
  spec: {targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: web}, analysis: {keepFailedPod: 1h}}
  refused: analysis.keepFailedPod
  stored: true
- case: a tolerated ratio that an equal canary would break
  spec: {analysis: {comparison: {errorRate: {toleratedRatio: 0.5}}}}
  refused: analysis.comparison.errorRate.toleratedRatio
  schemaOnly: true
- case: no false alarms at all
  spec: {analysis: {comparison: {errorRate: {}, falseAlarmPercent: 0}}}
  refused: analysis.comparison.falseAlarmPercent
  standard: true
- case: a percentile written as a fraction
  spec: {analysis: {comparison: {latency: {percentile: 0.95}}}}
  refused: analysis.comparison.latency.percentile
  schemaOnly: true
- case: a warm-up without a unit
  spec: {analysis: {comparison: {latency: {warmUp: "30"}}}}
  refused: analysis.comparison.latency.warmUp
- case: a custom comparison named like a built-in one
  spec: {analysis: {comparison: {custom: [{name: latency, badRef: {name: a}, totalRef: {name: b}}]}}}
  refused: analysis.comparison.custom[0].name
  stored: true
