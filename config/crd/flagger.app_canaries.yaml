---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canaries.flagger.app
spec:
  group: flagger.app
  names:
    categories:
    - all
    kind: Canary
    listKind: CanaryList
    plural: canaries
    singular: canary
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .status.canaryWeight
      name: Weight
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      priority: 1
      type: boolean
    - jsonPath: .status.failedChecks
      name: FailedChecks
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].interval
      name: Interval
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].mirror
      name: Mirror
      priority: 1
      type: boolean
    - jsonPath: .spec['analysis','canaryAnalysis'].stepWeight
      name: StepWeight
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].stepWeights
      name: StepWeights
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].maxWeight
      name: MaxWeight
      priority: 1
      type: string
    - jsonPath: .status.lastTransitionTime
      name: LastTransitionTime
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    deprecated: true
    deprecationWarning: flagger.app/v1alpha3 is deprecated; change apiVersion to flagger.app/v1beta1
      and rename canaryAnalysis to analysis. On App Mesh, serin migrate does both.
    name: v1alpha3
    schema:
      openAPIV3Schema:
        description: |-
          Canary releases each new revision of a workload gradually, judges it by its metrics, and then
          promotes it or rolls it back.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              What to release, how traffic reaches it, and how it is judged.
              Durations are Go's, such as 30s, 1.5m or 1h. The API server refuses a few impossible values that Flagger's schema
              took. A Canary that was stored with one stays readable and can be deleted, but the next edit of its spec has to
              mend it.
            properties:
              analysis:
                description: The steps of a release, and the checks that judge each.
                properties:
                  alerts:
                    description: Who is told about releases.
                    items:
                      description: Alert sends a Canary's notices to an AlertProvider.
                      properties:
                        name:
                          description: A name for people to tell alerts apart by.
                          type: string
                        providerRef:
                          description: The AlertProvider that delivers the notices.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        severity:
                          description: The least severe notice that is sent. Defaults
                            to info.
                          enum:
                          - ""
                          - info
                          - warn
                          - error
                          type: string
                      required:
                      - name
                      - providerRef
                      type: object
                    type: array
                  canaryReadyThreshold:
                    description: The percentage of the canary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  comparison:
                    description: Judge the canary against the primary, besides the
                      checks.
                    properties:
                      cpu:
                        description: |-
                          Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_cpu_usage_seconds_total, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      custom:
                        description: |-
                          Compare other shares, each given by two MetricTemplates.
                          The counts are only as exact as the queries, because Serin cannot line up the sides' scrapes. It learns the
                          primary's past only from a Prometheus.
                        items:
                          description: |-
                            CustomComparison compares any share of bad events. Each template is rendered once for each side:
                            target is that side's workload, and variables.side is canary or primary.
                          properties:
                            badRef:
                              description: |-
                                The MetricTemplate that counts the bad events of the last interval.
                                If it finds no series, there were none.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            floorPercent:
                              description: A difference of up to this many percentage
                                points never matters. Defaults to 0.05, and to 0.5
                                for latency.
                              maximum: 100
                              minimum: 0
                              type: number
                            interval:
                              description: |-
                                The window of time that each count covers. Defaults to the interval of the analysis.
                                Serin asks again only when a whole window has passed.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration above 0; write one such
                                  as 5m
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                  && duration(self) > duration('0s')
                            name:
                              description: What the bad events are called, such as
                                declined-payments.
                              maxLength: 63
                              minLength: 1
                              type: string
                            templateVariables:
                              additionalProperties:
                                type: string
                              description: Values that both queries can use as variables.
                              type: object
                            toleratedRatio:
                              description: How many times the primary's share the
                                canary's may be. Defaults to 1.5.
                              maximum: 100
                              minimum: 1
                              type: number
                            totalRef:
                              description: The MetricTemplate that counts all events
                                of the last interval, the bad ones included.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            warmUp:
                              description: |-
                                How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                                to half an interval, up to 30s.
                                No step ends within it. One that is shorter than the scrape interval may have no effect.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  or 0s for none
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          required:
                          - badRef
                          - name
                          - totalRef
                          type: object
                        maxItems: 10
                        type: array
                      errorRate:
                        description: Compare the share of requests that fail. {} needs
                          no further setting.
                        properties:
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      falseAlarmPercent:
                        description: |-
                          The percentage of good releases that errorRate, latency and the custom comparisons together may stop by chance,
                          over all their looks. Defaults to 1.
                        exclusiveMinimum: true
                        maximum: 20
                        minimum: 0
                        type: number
                      holdDeadline:
                        description: |-
                          How long the release is held while both sides break a threshold, or a comparison cannot be
                          counted, before it is rolled back. Defaults to the progress deadline.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration above 0; write one such as 5m
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                            && duration(self) > duration('0s')
                      latency:
                        description: |-
                          Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
                          histogram with buckets, which TCP lacks.
                        properties:
                          fastEnough:
                            description: A request that is quicker than this is never
                              slow. Defaults to 10ms.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          percentile:
                            description: |-
                              A request is slow beyond the histogram bucket that holds this percentile of the primary's last 30 minutes. With
                              native histograms, Prometheus's default bounds stand in for buckets. Defaults to 95.
                            maximum: 99.9
                            minimum: 50
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      memory:
                        description: |-
                          Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_memory_working_set_bytes, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      watchAfterPromotion:
                        description: |-
                          For how long after a promotion errorRate and latency are compared with the time before the release.
                          A revision that does worse is undone. By default nothing is watched.
                          It can be up to 24h, and needs one of those two. A watch that cannot count undoes nothing, and ends with a warning.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration; write one such as 30m, or 0s
                            for none
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                    type: object
                  interval:
                    description: How long each step lasts. Defaults to 1m, and is
                      raised to the controller's -min-analysis-interval.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 30s, 1.5m or 1h
                      rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                  iterations:
                    description: |-
                      The number of rounds of an A/B test or a blue/green release, up to 10000. It overrides the weights. With the
                      kubernetes provider and no service.splitByReplicas, it defaults to 10.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  keepFailedPod:
                    description: |-
                      For how long one pod of a revision that was rolled back is kept, without traffic. By default none is.
                      An autoscaler's minimum keeps that many. They keep their labels, so network policies still apply, and go early if
                      the target changes or this field is removed. It needs a Deployment, and is refused with service.splitByReplicas or
                      for a copy that KEDA scales.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 1h, or 0s for
                        none
                      rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    items:
                      description: AnalysisMatch selects the requests that meet all
                        of its conditions.
                      properties:
                        headers:
                          additionalProperties:
                            description: HeaderMatch compares a header's value in
                              one of four ways.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The value is exactly this.
                                type: string
                              prefix:
                                description: The value begins with this.
                                type: string
                              regex:
                                description: The whole value matches this RE2 expression.
                                type: string
                              suffix:
                                description: The value ends with this.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has. For Istio.
                          type: object
                      type: object
                    type: array
                  maxWeight:
                    description: |-
                      The percentage of the last step that stepWeight takes, before the promotion. A stepWeight of 30 and a maxWeight of
                      50 give the steps 30 and 50. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  metrics:
                    description: The checks of each step. All are measured in each
                      round, and all must pass for the release to advance.
                    items:
                      description: 'Metric is one check: a number to measure, and
                        its bounds.'
                      properties:
                        holdDeadline:
                          description: |-
                            How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
                            due, that default is at least two windows and five minutes.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration above 0; write one such as
                              5m
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              && duration(self) > duration('0s')
                        interval:
                          description: |-
                            The window of time that the query looks at. Defaults to 1m.
                            Graphite's units min and sec work too, and each provider gets the window in its own units. A built-in check's is
                            widened to three scrapes if it is shorter.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        minSamples:
                          description: |-
                            For a built-in metric: fewer requests than this in the window count as no data.
                            The count is Prometheus's increase, which is an estimate.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                          x-kubernetes-validations:
                          - message: is negative; use a number of requests, or remove
                              it
                            rule: self >= 0
                        name:
                          description: |-
                            The check's name. request-success-rate (in percent) and request-duration (the 99th percentile, in whole
                            milliseconds) are built in. From v1alpha3, istio_requests_total and envoy_cluster_upstream_rq stand for the first,
                            and istio_request_duration_seconds_bucket and envoy_cluster_upstream_rq_time_bucket for the second, whatever the
                            provider. Any other name needs a query or a templateRef.
                          type: string
                        onError:
                          description: |-
                            What happens when the provider cannot answer: fail (the default) counts a failed check, and
                            hold keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        onNoData:
                          description: |-
                            What happens when the query finds nothing: fail (the default) counts a failed check, and hold
                            keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        query:
                          description: |-
                            A PromQL template that yields one number, for the Prometheus in spec.metricsServer. It replaces a built-in query of
                            the same name.
                          type: string
                        templateRef:
                          description: |-
                            The MetricTemplate that holds the query. It replaces query, and a built-in query of the same name. The template and
                            its Secret are read in each round.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        templateVariables:
                          additionalProperties:
                            type: string
                          description: Values that the query can use as variables.
                          type: object
                        threshold:
                          description: 'A single bound: the minimum for request-success-rate,
                            else the maximum. thresholdRange overrides it.'
                          type: number
                        thresholdRange:
                          description: The values that pass, both bounds included.
                          properties:
                            max:
                              description: The highest value that passes. Left out,
                                there is no upper bound.
                              type: number
                            min:
                              description: The lowest value that passes. Left out,
                                there is no lower bound.
                              type: number
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .holdDeadline
                        message: has no hold to limit; set onNoData or onError to
                          hold, or remove it
                        rule: '!has(self.holdDeadline) || has(self.onNoData) && self.onNoData
                          == ''hold'' || has(self.onError) && self.onError == ''hold'''
                    maxItems: 1000
                    type: array
                  mirror:
                    description: |-
                      Send the canary copies of live requests, and drop its answers, before it serves any.
                      It has no effect while match is set.
                    type: boolean
                  mirrorWeight:
                    description: The percentage of requests that mirror copies. Defaults
                      to all.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  primaryReadyThreshold:
                    description: The percentage of the primary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  series:
                    description: |-
                      The series that the built-in checks and comparisons read, whatever the provider. By default Serin finds them.
                      Prometheus may label the pods with namespace and pod, kubernetes_namespace and kubernetes_pod_name,
                      exported_namespace and exported_pod, or k8s_namespace_name and k8s_pod_name.
                    properties:
                      counter:
                        description: The counter of requests, such as shop_requests_total.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      histogram:
                        description: The histogram of durations, without _bucket.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      milliseconds:
                        description: The histogram counts in milliseconds, and not
                          in seconds.
                        type: boolean
                      statusLabel:
                        description: The counter's label that tells failure from success.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      success:
                        description: A regular expression for that label's whole value
                          in a request that went well. Defaults to HTTP's codes below
                          500.
                        maxLength: 200
                        type: string
                    required:
                    - counter
                    - statusLabel
                    type: object
                  sessionAffinity:
                    description: |-
                      Keep a client that has reached the canary there, by a cookie.
                      Only steps that split requests by weight set it, and it gets no request past a match. It has no effect where a
                      match tests the cookie header.
                    properties:
                      cookieName:
                        description: |-
                          The name of the cookie that keeps a client on the canary.
                          Its value is new in each release, and browsers are told to drop it once the canary has no weight.
                        minLength: 1
                        type: string
                      domain:
                        description: The cookies' Domain attribute.
                        type: string
                      httpOnly:
                        description: Hide the cookies from scripts.
                        type: boolean
                      maxAge:
                        default: 86400
                        description: The lifetime of the canary's cookie in seconds.
                          0 means the default too.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      partitioned:
                        description: Have browsers keep the cookies apart for each
                          top-level site.
                        type: boolean
                      path:
                        description: The cookies' Path attribute.
                        type: string
                      primaryCookieName:
                        description: The name of a second cookie, which keeps a client
                          on the primary for one interval, unless the weight is 100.
                        type: string
                      sameSite:
                        description: The cookies' SameSite attribute.
                        enum:
                        - Strict
                        - Lax
                        - None
                        type: string
                      secure:
                        description: Have browsers send the cookies over HTTPS only.
                        type: boolean
                    required:
                    - cookieName
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .primaryCookieName
                      message: is the same as cookieName; give the two cookies different
                        names
                      rule: '!has(self.primaryCookieName) || self.primaryCookieName
                        != self.cookieName'
                  stepWeight:
                    description: The percentage of traffic that each step adds to
                      the canary.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeightPromotion:
                    description: The percentage that each step returns to the primary
                      after a promotion. Defaults to all at once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeights:
                    description: The canary's percentage at each step, rising. It
                      takes the place of stepWeight and maxWeight.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    maxItems: 1000
                    type: array
                  steps:
                    description: The steps of a release, in order. They take the place
                      of iterations, the weights, match and mirror.
                    items:
                      description: |-
                        AnalysisStep holds some traffic on the canary for a while. One with no weight, match or mirror
                        keeps the traffic of the step before it.
                      properties:
                        approval:
                          description: Once the step has passed, stay on it until
                            a person promotes it. Checks go on meanwhile.
                          type: boolean
                        duration:
                          description: How long the step lasts. Defaults to the interval,
                            which is also how often it is checked.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        match:
                          description: Only requests that meet one of these conditions
                            can reach the canary.
                          items:
                            description: AnalysisMatch selects the requests that meet
                              all of its conditions.
                            properties:
                              headers:
                                additionalProperties:
                                  description: HeaderMatch compares a header's value
                                    in one of four ways.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The value is exactly this.
                                      type: string
                                    prefix:
                                      description: The value begins with this.
                                      type: string
                                    regex:
                                      description: The whole value matches this RE2
                                        expression.
                                      type: string
                                    suffix:
                                      description: The value ends with this.
                                      type: string
                                  type: object
                                description: Conditions on headers, by name.
                                type: object
                              queryParams:
                                additionalProperties:
                                  description: StringMatch compares a text in one
                                    of three ways. With none set, the text only has
                                    to be present.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The text is exactly this.
                                      type: string
                                    prefix:
                                      description: The text begins with this.
                                      type: string
                                    regex:
                                      description: The whole text matches this RE2
                                        expression.
                                      type: string
                                  type: object
                                description: Conditions on query parameters, by name.
                                type: object
                              sourceLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the calling pod has. For
                                  Istio.
                                type: object
                            type: object
                          type: array
                        mirror:
                          description: |-
                            The percentage of requests that is copied to the canary, whose answers are dropped.
                            It cannot share a step with weight or match.
                          format: int32
                          maximum: 100
                          minimum: 1
                          type: integer
                        weight:
                          description: |-
                            The percentage of requests that the canary answers. With match, of the matching requests, and by default all of them.
                            It may fall from one step to the next, and 0 leaves the canary only the traffic that is sent to its own Service.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .mirror
                        message: cannot share a step with weight or match; give it
                          a step of its own
                        rule: '!has(self.mirror) || !has(self.weight) && !has(self.match)'
                    maxItems: 100
                    type: array
                  threshold:
                    description: How many failed rounds of checks roll the release
                      back. Defaults to 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  webhooks:
                    description: HTTP calls and Jobs that gate, test or report a release.
                      Up to ten of them can have a job.
                    items:
                      description: Webhook is an HTTP POST made at some point of a
                        release, or a Job that is run there.
                      properties:
                        deadline:
                          description: |-
                            How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
                            The time starts again after a pause or a suspension.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        disableTLS:
                          description: Do not verify the server's certificate. The
                            connection is still encrypted.
                          type: boolean
                        headersFrom:
                          description: |-
                            A Secret in this namespace, each key of which is sent as a header.
                            It is read for each call, so it can be rotated. While it is missing the hook fails, and if that is a pre-rollout or
                            rollout hook, no release starts.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                          required:
                          - name
                          type: object
                        job:
                          description: |-
                            A Job to run in place of a call. For pre-rollout, rollout and post-rollout hooks.
                            The other types are asked until they agree, so a test there would be repeated until it passed by chance.
                          properties:
                            cronJobRef:
                              description: |-
                                The CronJob whose template is run. It must be in this namespace, suspended, and labelled serin.dev/hook=true.
                                Serin sets restartPolicy to Never so that a failed pod stays, removes ttlSecondsAfterFinished, and limits
                                activeDeadlineSeconds to 30s beyond the hook's timeout. A change to the CronJob applies from the next run on.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - cronJobRef
                          type: object
                        metadata:
                          additionalProperties:
                            type: string
                          description: |-
                            Sent in the payload as it is, with no templating. A Job gets each key as a variable SERIN_METADATA_<KEY>, in
                            capitals and with _ for all but letters and digits.
                          type: object
                        muteAlert:
                          description: Send no alert when this gate is closed.
                          type: boolean
                        name:
                          description: The name that status, events and alerts show.
                            It is not sent.
                          type: string
                        retries:
                          description: |-
                            How many more attempts follow a network error, a timeout, a 429, or a 5xx other than 501. The pause doubles from 1s
                            to 30s, and Retry-After can lengthen it to 5m. For a job it is the backoffLimit, unless the template sets a limit.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        timeout:
                          description: How long each attempt may take. Defaults to
                            10s. For a job it covers all attempts, and defaults to
                            10m.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        type:
                          description: When the call is made. Defaults to rollout,
                            which is with each round of checks.
                          enum:
                          - ""
                          - confirm-rollout
                          - pre-rollout
                          - rollout
                          - confirm-traffic-increase
                          - confirm-promotion
                          - post-rollout
                          - rollback
                          - event
                          type: string
                        url:
                          description: The http or https URL to call. The controller's
                            HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .url
                        message: is missing; set url, or job to run a Job
                        rule: has(self.url) || has(self.job)
                    maxItems: 1000
                    type: array
                type: object
              autoscalerRef:
                description: |-
                  The target's autoscaler, in the mode Copy. The primary gets a copy whose name ends in -primary, and which follows
                  the original. Defaults to the one that scaled the target when it was adopted, unless you scale the primary
                  yourself.
                properties:
                  apiVersion:
                    description: The autoscaler's API group and version, such as autoscaling/v2.
                    type: string
                  kind:
                    description: HorizontalPodAutoscaler, or KEDA's ScaledObject.
                    enum:
                    - HorizontalPodAutoscaler
                    - ScaledObject
                    type: string
                  name:
                    description: The autoscaler's name.
                    type: string
                  primaryScalerQueries:
                    additionalProperties:
                      type: string
                    description: |-
                      The queries of the primary's ScaledObject, by the name of their trigger.
                      By default they are the target's, in which its name, with or without -canary, is replaced by the primary's.
                    type: object
                  primaryScalerReplicas:
                    description: The bounds of the primary's autoscaler. Each defaults
                      to that of the target's.
                    properties:
                      maxReplicas:
                        description: The most pods.
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        type: integer
                      minReplicas:
                        description: The fewest pods.
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .minReplicas
                      message: is above maxReplicas; lower it, or raise maxReplicas
                      rule: '!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas
                        <= self.maxReplicas'
                required:
                - kind
                - name
                type: object
              canaryAnalysis:
                description: |-
                  The name that v1alpha3 had for analysis. It has no effect while analysis is set.
                  Both API versions have the same schema, so either takes both names.
                properties:
                  alerts:
                    description: Who is told about releases.
                    items:
                      description: Alert sends a Canary's notices to an AlertProvider.
                      properties:
                        name:
                          description: A name for people to tell alerts apart by.
                          type: string
                        providerRef:
                          description: The AlertProvider that delivers the notices.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        severity:
                          description: The least severe notice that is sent. Defaults
                            to info.
                          enum:
                          - ""
                          - info
                          - warn
                          - error
                          type: string
                      required:
                      - name
                      - providerRef
                      type: object
                    type: array
                  canaryReadyThreshold:
                    description: The percentage of the canary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  comparison:
                    description: Judge the canary against the primary, besides the
                      checks.
                    properties:
                      cpu:
                        description: |-
                          Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_cpu_usage_seconds_total, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      custom:
                        description: |-
                          Compare other shares, each given by two MetricTemplates.
                          The counts are only as exact as the queries, because Serin cannot line up the sides' scrapes. It learns the
                          primary's past only from a Prometheus.
                        items:
                          description: |-
                            CustomComparison compares any share of bad events. Each template is rendered once for each side:
                            target is that side's workload, and variables.side is canary or primary.
                          properties:
                            badRef:
                              description: |-
                                The MetricTemplate that counts the bad events of the last interval.
                                If it finds no series, there were none.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            floorPercent:
                              description: A difference of up to this many percentage
                                points never matters. Defaults to 0.05, and to 0.5
                                for latency.
                              maximum: 100
                              minimum: 0
                              type: number
                            interval:
                              description: |-
                                The window of time that each count covers. Defaults to the interval of the analysis.
                                Serin asks again only when a whole window has passed.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration above 0; write one such
                                  as 5m
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                  && duration(self) > duration('0s')
                            name:
                              description: What the bad events are called, such as
                                declined-payments.
                              maxLength: 63
                              minLength: 1
                              type: string
                            templateVariables:
                              additionalProperties:
                                type: string
                              description: Values that both queries can use as variables.
                              type: object
                            toleratedRatio:
                              description: How many times the primary's share the
                                canary's may be. Defaults to 1.5.
                              maximum: 100
                              minimum: 1
                              type: number
                            totalRef:
                              description: The MetricTemplate that counts all events
                                of the last interval, the bad ones included.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            warmUp:
                              description: |-
                                How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                                to half an interval, up to 30s.
                                No step ends within it. One that is shorter than the scrape interval may have no effect.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  or 0s for none
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          required:
                          - badRef
                          - name
                          - totalRef
                          type: object
                        maxItems: 10
                        type: array
                      errorRate:
                        description: Compare the share of requests that fail. {} needs
                          no further setting.
                        properties:
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      falseAlarmPercent:
                        description: |-
                          The percentage of good releases that errorRate, latency and the custom comparisons together may stop by chance,
                          over all their looks. Defaults to 1.
                        exclusiveMinimum: true
                        maximum: 20
                        minimum: 0
                        type: number
                      holdDeadline:
                        description: |-
                          How long the release is held while both sides break a threshold, or a comparison cannot be
                          counted, before it is rolled back. Defaults to the progress deadline.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration above 0; write one such as 5m
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                            && duration(self) > duration('0s')
                      latency:
                        description: |-
                          Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
                          histogram with buckets, which TCP lacks.
                        properties:
                          fastEnough:
                            description: A request that is quicker than this is never
                              slow. Defaults to 10ms.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          percentile:
                            description: |-
                              A request is slow beyond the histogram bucket that holds this percentile of the primary's last 30 minutes. With
                              native histograms, Prometheus's default bounds stand in for buckets. Defaults to 95.
                            maximum: 99.9
                            minimum: 50
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      memory:
                        description: |-
                          Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_memory_working_set_bytes, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      watchAfterPromotion:
                        description: |-
                          For how long after a promotion errorRate and latency are compared with the time before the release.
                          A revision that does worse is undone. By default nothing is watched.
                          It can be up to 24h, and needs one of those two. A watch that cannot count undoes nothing, and ends with a warning.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration; write one such as 30m, or 0s
                            for none
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                    type: object
                  interval:
                    description: How long each step lasts. Defaults to 1m, and is
                      raised to the controller's -min-analysis-interval.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 30s, 1.5m or 1h
                      rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                  iterations:
                    description: |-
                      The number of rounds of an A/B test or a blue/green release, up to 10000. It overrides the weights. With the
                      kubernetes provider and no service.splitByReplicas, it defaults to 10.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  keepFailedPod:
                    description: |-
                      For how long one pod of a revision that was rolled back is kept, without traffic. By default none is.
                      An autoscaler's minimum keeps that many. They keep their labels, so network policies still apply, and go early if
                      the target changes or this field is removed. It needs a Deployment, and is refused with service.splitByReplicas or
                      for a copy that KEDA scales.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 1h, or 0s for
                        none
                      rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    items:
                      description: AnalysisMatch selects the requests that meet all
                        of its conditions.
                      properties:
                        headers:
                          additionalProperties:
                            description: HeaderMatch compares a header's value in
                              one of four ways.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The value is exactly this.
                                type: string
                              prefix:
                                description: The value begins with this.
                                type: string
                              regex:
                                description: The whole value matches this RE2 expression.
                                type: string
                              suffix:
                                description: The value ends with this.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has. For Istio.
                          type: object
                      type: object
                    type: array
                  maxWeight:
                    description: |-
                      The percentage of the last step that stepWeight takes, before the promotion. A stepWeight of 30 and a maxWeight of
                      50 give the steps 30 and 50. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  metrics:
                    description: The checks of each step. All are measured in each
                      round, and all must pass for the release to advance.
                    items:
                      description: 'Metric is one check: a number to measure, and
                        its bounds.'
                      properties:
                        holdDeadline:
                          description: |-
                            How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
                            due, that default is at least two windows and five minutes.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration above 0; write one such as
                              5m
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              && duration(self) > duration('0s')
                        interval:
                          description: |-
                            The window of time that the query looks at. Defaults to 1m.
                            Graphite's units min and sec work too, and each provider gets the window in its own units. A built-in check's is
                            widened to three scrapes if it is shorter.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        minSamples:
                          description: |-
                            For a built-in metric: fewer requests than this in the window count as no data.
                            The count is Prometheus's increase, which is an estimate.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                          x-kubernetes-validations:
                          - message: is negative; use a number of requests, or remove
                              it
                            rule: self >= 0
                        name:
                          description: |-
                            The check's name. request-success-rate (in percent) and request-duration (the 99th percentile, in whole
                            milliseconds) are built in. From v1alpha3, istio_requests_total and envoy_cluster_upstream_rq stand for the first,
                            and istio_request_duration_seconds_bucket and envoy_cluster_upstream_rq_time_bucket for the second, whatever the
                            provider. Any other name needs a query or a templateRef.
                          type: string
                        onError:
                          description: |-
                            What happens when the provider cannot answer: fail (the default) counts a failed check, and
                            hold keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        onNoData:
                          description: |-
                            What happens when the query finds nothing: fail (the default) counts a failed check, and hold
                            keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        query:
                          description: |-
                            A PromQL template that yields one number, for the Prometheus in spec.metricsServer. It replaces a built-in query of
                            the same name.
                          type: string
                        templateRef:
                          description: |-
                            The MetricTemplate that holds the query. It replaces query, and a built-in query of the same name. The template and
                            its Secret are read in each round.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        templateVariables:
                          additionalProperties:
                            type: string
                          description: Values that the query can use as variables.
                          type: object
                        threshold:
                          description: 'A single bound: the minimum for request-success-rate,
                            else the maximum. thresholdRange overrides it.'
                          type: number
                        thresholdRange:
                          description: The values that pass, both bounds included.
                          properties:
                            max:
                              description: The highest value that passes. Left out,
                                there is no upper bound.
                              type: number
                            min:
                              description: The lowest value that passes. Left out,
                                there is no lower bound.
                              type: number
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .holdDeadline
                        message: has no hold to limit; set onNoData or onError to
                          hold, or remove it
                        rule: '!has(self.holdDeadline) || has(self.onNoData) && self.onNoData
                          == ''hold'' || has(self.onError) && self.onError == ''hold'''
                    maxItems: 1000
                    type: array
                  mirror:
                    description: |-
                      Send the canary copies of live requests, and drop its answers, before it serves any.
                      It has no effect while match is set.
                    type: boolean
                  mirrorWeight:
                    description: The percentage of requests that mirror copies. Defaults
                      to all.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  primaryReadyThreshold:
                    description: The percentage of the primary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  series:
                    description: |-
                      The series that the built-in checks and comparisons read, whatever the provider. By default Serin finds them.
                      Prometheus may label the pods with namespace and pod, kubernetes_namespace and kubernetes_pod_name,
                      exported_namespace and exported_pod, or k8s_namespace_name and k8s_pod_name.
                    properties:
                      counter:
                        description: The counter of requests, such as shop_requests_total.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      histogram:
                        description: The histogram of durations, without _bucket.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      milliseconds:
                        description: The histogram counts in milliseconds, and not
                          in seconds.
                        type: boolean
                      statusLabel:
                        description: The counter's label that tells failure from success.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      success:
                        description: A regular expression for that label's whole value
                          in a request that went well. Defaults to HTTP's codes below
                          500.
                        maxLength: 200
                        type: string
                    required:
                    - counter
                    - statusLabel
                    type: object
                  sessionAffinity:
                    description: |-
                      Keep a client that has reached the canary there, by a cookie.
                      Only steps that split requests by weight set it, and it gets no request past a match. It has no effect where a
                      match tests the cookie header.
                    properties:
                      cookieName:
                        description: |-
                          The name of the cookie that keeps a client on the canary.
                          Its value is new in each release, and browsers are told to drop it once the canary has no weight.
                        minLength: 1
                        type: string
                      domain:
                        description: The cookies' Domain attribute.
                        type: string
                      httpOnly:
                        description: Hide the cookies from scripts.
                        type: boolean
                      maxAge:
                        default: 86400
                        description: The lifetime of the canary's cookie in seconds.
                          0 means the default too.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      partitioned:
                        description: Have browsers keep the cookies apart for each
                          top-level site.
                        type: boolean
                      path:
                        description: The cookies' Path attribute.
                        type: string
                      primaryCookieName:
                        description: The name of a second cookie, which keeps a client
                          on the primary for one interval, unless the weight is 100.
                        type: string
                      sameSite:
                        description: The cookies' SameSite attribute.
                        enum:
                        - Strict
                        - Lax
                        - None
                        type: string
                      secure:
                        description: Have browsers send the cookies over HTTPS only.
                        type: boolean
                    required:
                    - cookieName
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .primaryCookieName
                      message: is the same as cookieName; give the two cookies different
                        names
                      rule: '!has(self.primaryCookieName) || self.primaryCookieName
                        != self.cookieName'
                  stepWeight:
                    description: The percentage of traffic that each step adds to
                      the canary.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeightPromotion:
                    description: The percentage that each step returns to the primary
                      after a promotion. Defaults to all at once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeights:
                    description: The canary's percentage at each step, rising. It
                      takes the place of stepWeight and maxWeight.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    maxItems: 1000
                    type: array
                  steps:
                    description: The steps of a release, in order. They take the place
                      of iterations, the weights, match and mirror.
                    items:
                      description: |-
                        AnalysisStep holds some traffic on the canary for a while. One with no weight, match or mirror
                        keeps the traffic of the step before it.
                      properties:
                        approval:
                          description: Once the step has passed, stay on it until
                            a person promotes it. Checks go on meanwhile.
                          type: boolean
                        duration:
                          description: How long the step lasts. Defaults to the interval,
                            which is also how often it is checked.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        match:
                          description: Only requests that meet one of these conditions
                            can reach the canary.
                          items:
                            description: AnalysisMatch selects the requests that meet
                              all of its conditions.
                            properties:
                              headers:
                                additionalProperties:
                                  description: HeaderMatch compares a header's value
                                    in one of four ways.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The value is exactly this.
                                      type: string
                                    prefix:
                                      description: The value begins with this.
                                      type: string
                                    regex:
                                      description: The whole value matches this RE2
                                        expression.
                                      type: string
                                    suffix:
                                      description: The value ends with this.
                                      type: string
                                  type: object
                                description: Conditions on headers, by name.
                                type: object
                              queryParams:
                                additionalProperties:
                                  description: StringMatch compares a text in one
                                    of three ways. With none set, the text only has
                                    to be present.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The text is exactly this.
                                      type: string
                                    prefix:
                                      description: The text begins with this.
                                      type: string
                                    regex:
                                      description: The whole text matches this RE2
                                        expression.
                                      type: string
                                  type: object
                                description: Conditions on query parameters, by name.
                                type: object
                              sourceLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the calling pod has. For
                                  Istio.
                                type: object
                            type: object
                          type: array
                        mirror:
                          description: |-
                            The percentage of requests that is copied to the canary, whose answers are dropped.
                            It cannot share a step with weight or match.
                          format: int32
                          maximum: 100
                          minimum: 1
                          type: integer
                        weight:
                          description: |-
                            The percentage of requests that the canary answers. With match, of the matching requests, and by default all of them.
                            It may fall from one step to the next, and 0 leaves the canary only the traffic that is sent to its own Service.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .mirror
                        message: cannot share a step with weight or match; give it
                          a step of its own
                        rule: '!has(self.mirror) || !has(self.weight) && !has(self.match)'
                    maxItems: 100
                    type: array
                  threshold:
                    description: How many failed rounds of checks roll the release
                      back. Defaults to 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  webhooks:
                    description: HTTP calls and Jobs that gate, test or report a release.
                      Up to ten of them can have a job.
                    items:
                      description: Webhook is an HTTP POST made at some point of a
                        release, or a Job that is run there.
                      properties:
                        deadline:
                          description: |-
                            How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
                            The time starts again after a pause or a suspension.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        disableTLS:
                          description: Do not verify the server's certificate. The
                            connection is still encrypted.
                          type: boolean
                        headersFrom:
                          description: |-
                            A Secret in this namespace, each key of which is sent as a header.
                            It is read for each call, so it can be rotated. While it is missing the hook fails, and if that is a pre-rollout or
                            rollout hook, no release starts.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                          required:
                          - name
                          type: object
                        job:
                          description: |-
                            A Job to run in place of a call. For pre-rollout, rollout and post-rollout hooks.
                            The other types are asked until they agree, so a test there would be repeated until it passed by chance.
                          properties:
                            cronJobRef:
                              description: |-
                                The CronJob whose template is run. It must be in this namespace, suspended, and labelled serin.dev/hook=true.
                                Serin sets restartPolicy to Never so that a failed pod stays, removes ttlSecondsAfterFinished, and limits
                                activeDeadlineSeconds to 30s beyond the hook's timeout. A change to the CronJob applies from the next run on.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - cronJobRef
                          type: object
                        metadata:
                          additionalProperties:
                            type: string
                          description: |-
                            Sent in the payload as it is, with no templating. A Job gets each key as a variable SERIN_METADATA_<KEY>, in
                            capitals and with _ for all but letters and digits.
                          type: object
                        muteAlert:
                          description: Send no alert when this gate is closed.
                          type: boolean
                        name:
                          description: The name that status, events and alerts show.
                            It is not sent.
                          type: string
                        retries:
                          description: |-
                            How many more attempts follow a network error, a timeout, a 429, or a 5xx other than 501. The pause doubles from 1s
                            to 30s, and Retry-After can lengthen it to 5m. For a job it is the backoffLimit, unless the template sets a limit.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        timeout:
                          description: How long each attempt may take. Defaults to
                            10s. For a job it covers all attempts, and defaults to
                            10m.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        type:
                          description: When the call is made. Defaults to rollout,
                            which is with each round of checks.
                          enum:
                          - ""
                          - confirm-rollout
                          - pre-rollout
                          - rollout
                          - confirm-traffic-increase
                          - confirm-promotion
                          - post-rollout
                          - rollback
                          - event
                          type: string
                        url:
                          description: The http or https URL to call. The controller's
                            HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .url
                        message: is missing; set url, or job to run a Job
                        rule: has(self.url) || has(self.job)
                    maxItems: 1000
                    type: array
                type: object
              healthConditions:
                description: Keep the conditions Ready, Reconciling and Stalled, which
                  make Flux and helm --wait wait for a release.
                type: boolean
              ingressRef:
                description: The Ingress that the nginx and skipper providers start
                  from.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use Ingress
                  rule: self.kind == 'Ingress'
              metricsServer:
                description: |-
                  The URL of the Prometheus that answers built-in metrics and inline queries.
                  Defaults to the controller's -metrics-server flag.
                type: string
              mode:
                description: |-
                  InPlace leaves the target serving, and holds each push until a canary beside it has passed.
                  Copy, the default, moves the app into a primary and uses the target as the canary. A StatefulSet is always released in place.
                enum:
                - Copy
                - InPlace
                type: string
              progressDeadlineSeconds:
                description: How many seconds a release waits for pods or for its
                  route before it is rolled back. Defaults to 600.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              provider:
                description: The mesh or gateway that shifts the traffic. Defaults
                  to the controller's -mesh-provider flag.
                enum:
                - ""
                - apisix
                - appmesh
                - appmesh:v1beta1
                - appmesh:v1beta2
                - consul
                - contour
                - gatewayapi:grpc
                - gatewayapi:v1
                - gatewayapi:v1beta1
                - gloo
                - istio
                - knative
                - kubernetes
                - kuma
                - linkerd
                - nginx
                - osm
                - skipper
                - smi:v1alpha1
                - smi:v1alpha2
                - smi:v1alpha3
                - traefik
                type: string
              revertOnDeletion:
                description: |-
                  When this Canary is deleted, give the target the stable revision, its size and the traffic. Defaults to true.
                  With false, the primary, the Services and the routes go with the Canary, and the target stays without pods.
                type: boolean
              routeRef:
                description: The ApisixRoute that the apisix provider starts from.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use ApisixRoute
                  rule: self.kind == 'ApisixRoute'
              service:
                description: The Services and the route in front of the workload.
                  Where the app has its own, this can be left out.
                properties:
                  apex:
                    description: Labels and annotations for the apex Service and the
                      routing objects.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  appProtocol:
                    description: The application protocol of the port. With tcp, Istio
                      routes connections and not requests.
                    type: string
                  backendTimeout:
                    description: How long one attempt may take. Gateway API only.
                    type: string
                  backends:
                    description: The App Mesh virtual services that the pods may call.
                    items:
                      type: string
                    type: array
                  canary:
                    description: Labels and annotations for the canary Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  consul:
                    description: Failover between datacenters, for the consul provider.
                    properties:
                      failover:
                        description: Where calls go when a datacenter has no ready
                          pod of the service.
                        properties:
                          datacenters:
                            description: The datacenters to try, in order. A caller's
                              own is skipped, so give every datacenter the same list.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                        type: object
                    type: object
                  corsPolicy:
                    description: Which cross-origin requests browsers may make.
                    properties:
                      allowCredentials:
                        description: Whether requests may carry credentials.
                        type: boolean
                      allowHeaders:
                        description: The request headers allowed.
                        items:
                          type: string
                        type: array
                      allowMethods:
                        description: The methods allowed.
                        items:
                          type: string
                        type: array
                      allowOrigin:
                        description: The origins allowed, as plain text. This is the
                          older form of allowOrigins.
                        items:
                          type: string
                        type: array
                      allowOrigins:
                        description: The origins allowed.
                        items:
                          description: StringMatch compares a text in one of three
                            ways. With none set, the text only has to be present.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        type: array
                      exposeHeaders:
                        description: The response headers that scripts may read.
                        items:
                          type: string
                        type: array
                      maxAge:
                        description: How long a browser may keep the answer to a preflight
                          request.
                        type: string
                    type: object
                  delegation:
                    description: Write an Istio VirtualService that another one delegates
                      to. It can have no hosts and no gateways.
                    type: boolean
                  gatewayRefs:
                    description: The Gateway API parents that the route attaches to.
                    items:
                      description: GatewayRef names a parent of a Gateway API route.
                      properties:
                        group:
                          default: gateway.networking.k8s.io
                          description: The parent's API group. The empty string is
                            the core group, for a Service in a mesh.
                          maxLength: 253
                          pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        kind:
                          default: Gateway
                          description: The parent's kind.
                          maxLength: 63
                          pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                          type: string
                        name:
                          description: The parent's name.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: The parent's namespace. Defaults to the Canary's.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        port:
                          description: Attach only to the listeners on this port.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        sectionName:
                          description: Attach only to the listener of this name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  gateways:
                    description: The Istio gateways that carry the route. Defaults
                      to mesh.
                    items:
                      type: string
                    type: array
                  headers:
                    description: Changes to the headers of requests and responses.
                    properties:
                      request:
                        description: Changes to a request, before it reaches the pods.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Headers that gain a value.
                            type: object
                          remove:
                            description: Headers that are dropped.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Headers whose values are replaced.
                            type: object
                        type: object
                      response:
                        description: Changes to a response, before it reaches the
                          client.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Headers that gain a value.
                            type: object
                          remove:
                            description: Headers that are dropped.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Headers whose values are replaced.
                            type: object
                        type: object
                    type: object
                  headless:
                    description: Create the Services without a cluster IP.
                    type: boolean
                  hosts:
                    description: The host names that the route answers for.
                    items:
                      type: string
                    type: array
                  match:
                    description: The route takes the requests that meet any one of
                      these conditions. Defaults to all requests.
                    items:
                      description: RouteMatch selects the requests that meet all of
                        its conditions.
                      properties:
                        authority:
                          description: A condition on the host.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        gateways:
                          description: The Istio gateways at which this match applies.
                          items:
                            type: string
                          type: array
                        headers:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        ignoreUriCase:
                          description: Compare the path without regard to case.
                          type: boolean
                        method:
                          description: A condition on the method.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        name:
                          description: A name for access logs.
                          type: string
                        port:
                          description: The port that the request is sent to.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        scheme:
                          description: A condition on the scheme.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has.
                          type: object
                        sourceNamespace:
                          description: The namespace of the calling pod.
                          type: string
                        uri:
                          description: A condition on the path.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        withoutHeaders:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on headers that must not hold, by
                            name.
                          type: object
                      type: object
                    type: array
                  meshName:
                    description: The name of the App Mesh mesh.
                    type: string
                  mirror:
                    description: Backends that always get a copy of each request.
                      Gateway API only.
                    items:
                      description: RequestMirror copies requests to a backend, whose
                        answers are dropped.
                      properties:
                        backendRef:
                          description: The backend that gets the copies.
                          properties:
                            group:
                              default: ""
                              description: The backend's API group. The empty string
                                is the core group.
                              maxLength: 253
                              pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            kind:
                              default: Service
                              description: The backend's kind.
                              maxLength: 63
                              pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                              type: string
                            name:
                              description: The backend's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: The backend's namespace. Defaults to the
                                Canary's.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            port:
                              description: The backend's port. A Service needs one.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .port
                            message: is missing; name the Service's port
                            reason: FieldValueRequired
                            rule: has(self.port) || size(self.group) > 0 || self.kind
                              != 'Service'
                      type: object
                    type: array
                  name:
                    description: |-
                      The name of the apex Service. The other two add -primary and -canary. Defaults to the target's name.
                      It can have up to 55 characters, which leaves room for -primary.
                    type: string
                  port:
                    description: The port that the Services listen on. Defaults to
                      the first TCP port of the app's own Service.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  portDiscovery:
                    description: Also expose the containers' other ports on the Services.
                    type: boolean
                  portName:
                    description: The name of that port. Defaults to http.
                    type: string
                  primary:
                    description: Labels and annotations for the primary Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  retries:
                    description: When and how often a failed request is sent again.
                    properties:
                      attempts:
                        description: How many times to retry. Left out, it is 0, which
                          turns Istio's retries off.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      perTryTimeout:
                        description: How long each attempt may take.
                        type: string
                      retryOn:
                        description: The failures to retry, separated by commas, such
                          as "gateway-error,connect-failure".
                        type: string
                    type: object
                  rewrite:
                    description: How a request's path and host change on the way to
                      the pods.
                    properties:
                      authority:
                        description: The new host.
                        type: string
                      type:
                        description: Gateway API only. With ReplacePrefixMatch, uri
                          replaces the matched prefix; otherwise the whole path.
                        type: string
                      uri:
                        description: The new path, or its new prefix.
                        type: string
                    type: object
                  splitByReplicas:
                    description: |-
                      With the kubernetes provider, approach each weight by the number of canary pods behind the apex
                      Service. In the mode Copy, the pod template needs the label serin.dev/service, set to that Service's name.
                    type: boolean
                  targetPort:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The container's port, by number or name. Left out
                      or 0, it is the same as port.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: is not a port; use 1 to 65535, or the name of a container's
                        port
                      rule: type(self) == string || self >= 0 && self <= 65535
                  timeout:
                    description: How long a request may take, retries included.
                    type: string
                  trafficDistribution:
                    description: Which endpoints the Services prefer.
                    enum:
                    - PreferClose
                    - PreferSameZone
                    - PreferSameNode
                    type: string
                  trafficPolicy:
                    description: The traffic policy of the Istio DestinationRules.
                    properties:
                      connectionPool:
                        description: Limits on connections and requests to the pods.
                        properties:
                          http:
                            description: The limits for HTTP.
                            properties:
                              h2UpgradePolicy:
                                description: Whether HTTP/1.1 connections are upgraded
                                  to HTTP/2.
                                enum:
                                - DEFAULT
                                - DO_NOT_UPGRADE
                                - UPGRADE
                                type: string
                              http1MaxPendingRequests:
                                description: The most requests that may wait for a
                                  connection.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              http2MaxRequests:
                                description: The most requests in flight.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              idleTimeout:
                                description: How long a connection without requests
                                  stays open.
                                type: string
                              maxRequestsPerConnection:
                                description: How many requests a connection carries
                                  before it is closed.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              maxRetries:
                                description: The most retries in flight.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                            type: object
                        type: object
                      loadBalancer:
                        description: How a pod is chosen for a request.
                        properties:
                          consistentHash:
                            description: Send requests that share a key to the same
                              pod. It excludes simple.
                            properties:
                              httpCookie:
                                description: Hash this cookie.
                                properties:
                                  name:
                                    description: The cookie's name.
                                    type: string
                                  path:
                                    description: The cookie's path.
                                    type: string
                                  ttl:
                                    description: The lifetime of the cookie that the
                                      proxy sets when a request has none.
                                    type: string
                                type: object
                              httpHeaderName:
                                description: Hash this header.
                                type: string
                              httpQueryParameterName:
                                description: Hash this query parameter.
                                type: string
                              minimumRingSize:
                                description: The fewest virtual nodes on the hash
                                  ring.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              useSourceIp:
                                description: Hash the client's address.
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - message: has several keys; keep one of httpHeaderName,
                                httpCookie, useSourceIp and httpQueryParameterName
                              rule: '(has(self.httpHeaderName) && size(self.httpHeaderName)
                                > 0 ? 1 : 0) + (has(self.httpCookie) ? 1 : 0) + (has(self.useSourceIp)
                                && self.useSourceIp ? 1 : 0) + (has(self.httpQueryParameterName)
                                && size(self.httpQueryParameterName) > 0 ? 1 : 0)
                                <= 1'
                          localityLbSetting:
                            description: How traffic spreads over regions and zones.
                            properties:
                              distribute:
                                description: Fixed shares between localities.
                                items:
                                  description: LocalityShares divides the traffic
                                    that starts in one locality.
                                  properties:
                                    from:
                                      description: The callers' locality.
                                      type: string
                                    to:
                                      additionalProperties:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      description: The percentage that each locality
                                        gets.
                                      type: object
                                  type: object
                                type: array
                              enabled:
                                description: Turns balancing by locality on or off,
                                  whatever the mesh's default.
                                type: boolean
                              failover:
                                description: Where a region's traffic goes when its
                                  own pods are unhealthy.
                                items:
                                  description: LocalityFailover gives a region its
                                    fallback.
                                  properties:
                                    from:
                                      description: The callers' region.
                                      type: string
                                    to:
                                      description: The region that takes over.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          simple:
                            description: A standard algorithm. It excludes consistentHash.
                            enum:
                            - ROUND_ROBIN
                            - LEAST_CONN
                            - RANDOM
                            - PASSTHROUGH
                            - LEAST_REQUEST
                            type: string
                          warmupDurationSecs:
                            description: For how long a new pod gets less than its
                              share.
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: has both simple and consistentHash; keep one
                          rule: '!has(self.simple) || !has(self.consistentHash)'
                      outlierDetection:
                        description: When a failing pod is taken out of the pool.
                        properties:
                          baseEjectionTime:
                            description: How long a first ejection lasts.
                            type: string
                          consecutive5xxErrors:
                            description: 5xx answers in a row that eject a pod. 0
                              turns the rule off.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveErrors:
                            description: Errors in a row that eject a pod. This is
                              the older form of consecutiveGatewayErrors.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveGatewayErrors:
                            description: 502, 503 and 504 answers in a row that eject
                              a pod. 0 turns the rule off.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveLocalOriginFailures:
                            description: Connection failures in a row that eject a
                              pod. It needs splitExternalLocalOriginErrors.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          interval:
                            description: The time between sweeps.
                            type: string
                          maxEjectionPercent:
                            description: The largest percentage of pods that may be
                              ejected.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          minHealthPercent:
                            description: Ejection stops when a smaller percentage
                              of the pods is healthy.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          splitExternalLocalOriginErrors:
                            description: Count connection failures apart from the
                              errors that a pod answers with.
                            type: boolean
                        type: object
                      tls:
                        description: How connections to the pods are secured.
                        properties:
                          caCertificates:
                            description: The path of the certificates that the server's
                              is verified against.
                            type: string
                          clientCertificate:
                            description: The path of the client's certificate, for
                              MUTUAL.
                            type: string
                          mode:
                            description: The kind of TLS.
                            enum:
                            - DISABLE
                            - SIMPLE
                            - MUTUAL
                            - ISTIO_MUTUAL
                            type: string
                          privateKey:
                            description: The path of the client's key, for MUTUAL.
                            type: string
                          sni:
                            description: The server name to send in the handshake.
                            type: string
                          subjectAltNames:
                            description: The server's certificate must have one of
                              these names.
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                  unmanagedMetadata:
                    description: Keys on the three Services whose values belong to
                      someone else.
                    properties:
                      annotations:
                        description: Annotation keys, in full.
                        items:
                          type: string
                        type: array
                      labels:
                        description: Label keys, in full.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              skipAnalysis:
                description: Promote a new revision as soon as its pods are ready,
                  with no steps and no checks.
                type: boolean
              suspend:
                description: |-
                  Start no release, and freeze the one under way. The canary keeps its traffic, and no check or deadline runs, but an
                  abort still works. After a suspension that outlasts the progress deadline, the checks must pass again.
                type: boolean
              targetRef:
                description: |-
                  The workload to release: a Deployment, a StatefulSet, a DaemonSet or a Service in this namespace.
                  It cannot change once the workload is adopted.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use Deployment, StatefulSet,
                    DaemonSet or Service
                  rule: self.kind in ['Deployment', 'StatefulSet', 'DaemonSet', 'Service']
              upstreamRef:
                description: The Upstream whose settings the gloo provider copies.
                properties:
                  apiVersion:
                    description: The Upstream's API group and version.
                    type: string
                  kind:
                    description: Always Upstream.
                    enum:
                    - Upstream
                    type: string
                  name:
                    description: The Upstream's name.
                    type: string
                  namespace:
                    description: The Upstream's namespace.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - targetRef
            type: object
            x-kubernetes-validations:
            - fieldPath: .analysis.maxWeight
              message: is above 100, which no release can reach; use 100 or less
              rule: '!has(self.analysis) || !has(self.analysis.maxWeight) || self.analysis.maxWeight
                <= 100 || has(self.analysis.stepWeights) && size(self.analysis.stepWeights)
                > 0 || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.stepWeights
              message: has a weight of 0 or less; remove it
              rule: '!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.all(w,
                w > 0) || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.stepWeights
              message: has a weight below the one before it; list them in rising order
              rule: '!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.isSorted()
                || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.metrics
              messageExpression: '''metrics[%d].thresholdRange.min is above max, so
                no value can pass; lower it, or raise max''.format([self.analysis.metrics.map(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])'
              rule: '!has(self.analysis) || !has(self.analysis.metrics) || !self.analysis.metrics.exists(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max) || has(self.skipAnalysis)
                && self.skipAnalysis'
            - fieldPath: .canaryAnalysis.maxWeight
              message: is above 100, which no release can reach; use 100 or less
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.maxWeight)
                || self.canaryAnalysis.maxWeight <= 100 || has(self.canaryAnalysis.stepWeights)
                && size(self.canaryAnalysis.stepWeights) > 0 || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.stepWeights
              message: has a weight of 0 or less; remove it
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights)
                || self.canaryAnalysis.stepWeights.all(w, w > 0) || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.stepWeights
              message: has a weight below the one before it; list them in rising order
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights)
                || self.canaryAnalysis.stepWeights.isSorted() || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.metrics
              messageExpression: '''metrics[%d].thresholdRange.min is above max, so
                no value can pass; lower it, or raise max''.format([self.canaryAnalysis.metrics.map(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])'
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.metrics)
                || !self.canaryAnalysis.metrics.exists(m, has(m.thresholdRange) &&
                has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min
                > m.thresholdRange.max) || has(self.skipAnalysis) && self.skipAnalysis
            - fieldPath: .provider
              message: does not fit a Knative Service; set it to knative
              rule: '!(self.targetRef.kind == ''Service'' && has(self.targetRef.apiVersion)
                && self.targetRef.apiVersion == ''serving.knative.dev/v1'') || has(self.provider)
                && self.provider == ''knative'''
            - fieldPath: .targetRef
              message: is not a Knative Service; name a serving.knative.dev/v1 Service,
                or use another provider
              rule: '!has(self.provider) || self.provider != ''knative'' || self.targetRef.kind
                == ''Service'' && has(self.targetRef.apiVersion) && self.targetRef.apiVersion
                == ''serving.knative.dev/v1'''
            - fieldPath: .autoscalerRef
              message: cannot apply to a Knative Service, which scales itself; remove
                it
              rule: '!(self.targetRef.kind == ''Service'' && has(self.targetRef.apiVersion)
                && self.targetRef.apiVersion == ''serving.knative.dev/v1'') || !has(self.autoscalerRef)'
          status:
            description: Where the release stands. Only the controller writes it.
            properties:
              acceptedSpec:
                description: |-
                  The provider, references and service of the last spec that was accepted.
                  While a later spec is refused, routes are kept and rolled back with these.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              autoscalers:
                description: The users' own bounds of the autoscalers whose minimum
                  Serin may have raised.
                items:
                  description: AutoscalerBounds are the bounds of a HorizontalPodAutoscaler,
                    as its owner set them.
                  properties:
                    maxReplicas:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    minReplicas:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    name:
                      type: string
                  required:
                  - maxReplicas
                  - minReplicas
                  - name
                  type: object
                type: array
              canaryWeight:
                description: |-
                  The percentage of traffic that goes to the canary. It stays 0 in an A/B test.
                  With service.splitByReplicas it is the share that the ready pods really give.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              clearance:
                description: What the pending revision has been granted so far.
                properties:
                  commands:
                    description: The commands that were obeyed, oldest first.
                    items:
                      description: CommandRecord is a CanaryCommand that was obeyed.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    type: array
                  opened:
                    description: The gates that have opened.
                    items:
                      description: GateKind is the type of a webhook, or one of the
                        gates that only a person opens.
                      type: string
                    type: array
                  override:
                    description: The CanaryOverride that exempts the revision from
                      the policies' freezes and windows.
                    properties:
                      action:
                        type: string
                      by:
                        description: Who the command said that it came from.
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      step:
                        description: The step that the release was on.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      time:
                        format: date-time
                        type: string
                    required:
                    - action
                    - name
                    - time
                    type: object
                  paused:
                    description: A person paused an earlier release of the same change,
                      so this one starts paused.
                    type: boolean
                  retriedBy:
                    description: The CanaryCommand that lifted a rejection of the
                      revision, here or in another datacenter.
                    type: string
                  revision:
                    type: string
                  waived:
                    description: A person has waived all steps, checks and gates.
                    type: boolean
                required:
                - revision
                type: object
              comparison:
                description: |-
                  What the comparisons with the primary have found. It stays until the next release begins. Editing a comparison
                  starts its evidence again, unless only warmUp or falseAlarmPercent changed.
                properties:
                  lookedAt:
                    description: When the two sides were last counted, or else when
                      the canary got its first traffic.
                    format: date-time
                    type: string
                  pods:
                    description: |-
                      The most ready pods that the canary has had. More than these begin a warm-up.
                      It is 0 while the sides cannot be compared.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  release:
                    description: The number of the release.
                    format: int64
                    type: integer
                  results:
                    description: 'One for each comparison: errorRate, latency, cpu,
                      memory, then the custom ones.'
                    items:
                      description: ComparisonResult is one comparison's findings so
                        far.
                      properties:
                        atLeast:
                          description: 'With the verdict Worse: the canary''s share
                            is at least this many times the primary''s.'
                          type: number
                        canary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        endpoint:
                          description: 'With the verdict Worse: the endpoint at which
                            the canary is worse, if it is not in all.'
                          type: string
                        evidence:
                          description: The evidence against the canary, as a percentage
                            of what rolls it back.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        memory:
                          description: What the next look builds on.
                          properties:
                            bucket:
                              description: 'For latency: slowerThan as the histogram''s
                                le label spells it.'
                              type: string
                            bursts:
                              description: How bursty the primary has been.
                              properties:
                                recent:
                                  description: The latest of them.
                                  items:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  type: array
                                shapes:
                                  description: Their log-likelihood under each of
                                    a fixed list of degrees of burstiness.
                                  items:
                                    type: number
                                  type: array
                                windows:
                                  description: How many windows have been seen.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            cursor:
                              description: Where each side's next window begins.
                              properties:
                                canary:
                                  format: date-time
                                  type: string
                                fresh:
                                  description: |-
                                    The times are those of a start or a warm-up's end, and not of scrapes. The canary's next
                                    scrape may then hold earlier requests, even an earlier revision's.
                                  type: boolean
                                primary:
                                  format: date-time
                                  type: string
                              required:
                              - canary
                              - primary
                              type: object
                            excesses:
                              description: 'For cpu and memory: how many of the latest
                                windows in a row were beyond the tolerance.'
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            late:
                              description: The same for the ratios above the tolerated
                                one, if a regression began at some later window.
                              items:
                                type: number
                              type: array
                            ratios:
                              description: The log-likelihood of the counts so far,
                                under each of a fixed list of ratios between the sides.
                              items:
                                type: number
                              type: array
                            settings:
                              description: A digest of the settings that the rest
                                holds for. Under other settings the test begins again.
                              type: string
                            suspected:
                              description: How many endpoints have been given one.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            suspects:
                              description: 'For errorRate: the few endpoints that
                                have a test of their own.'
                              items:
                                description: SuspectEndpoint is the state of one endpoint's
                                  test.
                                properties:
                                  canary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  name:
                                    type: string
                                  number:
                                    description: Counts the suspects from 1. Later
                                      ones get a smaller part of the chance of a false
                                      alarm.
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  primary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  ratios:
                                    items:
                                      type: number
                                    type: array
                                required:
                                - canary
                                - name
                                - number
                                - primary
                                type: object
                              type: array
                            windows:
                              description: How many windows have been counted.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          required:
                          - cursor
                          - settings
                          type: object
                        message:
                          description: 'The findings in words: "canary fails 0.71%
                            of requests, primary 0.10%: at least 3.2 times worse".'
                          type: string
                        name:
                          description: errorRate, latency, cpu, memory, or the name
                            of a custom comparison.
                          type: string
                        points:
                          description: The counts over time, oldest first, for charts.
                            Beyond 20, neighbours are merged.
                          items:
                            description: ComparisonPoint is what was counted since
                              the point before it.
                            properties:
                              canary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              evidence:
                                description: The evidence at that time, as a percentage
                                  of what rolls the canary back.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              primary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              time:
                                format: date-time
                                type: string
                            required:
                            - canary
                            - primary
                            - time
                            type: object
                          type: array
                        primary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        slowerThan:
                          description: 'For latency: a request is bad if it takes
                            longer than this many milliseconds.'
                          type: number
                        unseenPercent:
                          description: 'With the verdict Undecided: a share of up
                            to about this percentage could have gone unseen.'
                          type: number
                        usage:
                          description: 'For cpu and memory: what was last measured.'
                          properties:
                            canary:
                              type: number
                            primary:
                              type: number
                            tolerated:
                              description: The most that the canary may use, at its
                                share of the load.
                              type: number
                          required:
                          - canary
                          - primary
                          type: object
                        verdict:
                          description: ComparisonVerdict is where one comparison stands.
                          type: string
                      required:
                      - canary
                      - memory
                      - message
                      - name
                      - primary
                      - verdict
                      type: object
                    type: array
                  warmAt:
                    description: When the latest warm-up ends.
                    format: date-time
                    type: string
                required:
                - lookedAt
                - release
                type: object
              conditions:
                description: |-
                  Promoted has the phase as its reason. Accepted is false if the spec is refused, and otherwise its message holds
                  any warnings. ResolvedRefs is false while something that the Canary needs is missing. The others are there only
                  while they have something to say, or with spec.healthConditions.
                items:
                  description: Condition has Flagger's shape, which differs from metav1.Condition
                    by lastUpdateTime.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: When the status or the reason last changed.
                      format: date-time
                      type: string
                    message:
                      default: ""
                      description: Empty when there is nothing to add. It is never
                        left out, as Argo CD's health check fails without it.
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      description: ConditionType names an aspect of a Canary's state.
                      type: string
                  required:
                  - reason
                  - status
                  - type
                  type: object
                type: array
              datacenters:
                description: The datacenters that release this service, by name. Only
                  the consul provider has any.
                items:
                  description: DatacenterStatus is what one datacenter's Canary last
                    told the others.
                  properties:
                    canaryWeight:
                      description: The percentage of its callers' requests that its
                        canary gets.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    failingOver:
                      description: Its primary has no ready pod, and its callers are
                        sent to other datacenters.
                      type: boolean
                    images:
                      description: The images of its stable revision.
                      items:
                        type: string
                      type: array
                    local:
                      description: This is the datacenter of the Canary at hand.
                      type: boolean
                    message:
                      description: One sentence on what its Canary is doing or waiting
                        for.
                      type: string
                    name:
                      type: string
                    phase:
                      type: string
                    turn:
                      description: DatacenterTurn is where a datacenter stands in
                        the queue for releasing a service.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              failedChecks:
                description: Rounds of checks that failed in this release.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              failure:
                description: What is known of the latest release that was rolled back,
                  or that the watch undid.
                properties:
                  crash:
                    description: What the canary's pods crashed of last, if they did.
                    type: string
                  keptUntil:
                    description: Until when one of them is kept, without traffic.
                      It is unset once that has been scaled down.
                    format: date-time
                    type: string
                  podSelector:
                    description: The label selector of the canary's pods.
                    type: string
                  queries:
                    description: |-
                      The queries of the built-in checks that did not pass.
                      A MetricTemplate's query is left out, because it may belong to another namespace.
                    items:
                      description: CheckQuery is the PromQL of one check.
                      properties:
                        check:
                          type: string
                        query:
                          type: string
                      required:
                      - check
                      - query
                      type: object
                    type: array
                  release:
                    description: The number of the release.
                    format: int64
                    type: integer
                  requests:
                    description: The requests that the canary served in this release,
                      as far as Prometheus had them.
                    properties:
                      bad:
                        description: How many of them failed, or were slow.
                        format: int64
                        type: integer
                      total:
                        format: int64
                        type: integer
                      worst:
                        description: The commonest failures, up to five.
                        items:
                          description: FailureKind counts the failed requests with
                            one code at one endpoint.
                          properties:
                            code:
                              type: string
                            endpoint:
                              type: string
                            requests:
                              format: int64
                              type: integer
                          required:
                          - requests
                          type: object
                        type: array
                    required:
                    - bad
                    - total
                    type: object
                  step:
                    description: The step that it had reached, from 1; 0 before the
                      first.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  steps:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  traffic:
                    description: The traffic of that step.
                    properties:
                      match:
                        description: Only requests that meet one of these conditions
                          can reach the canary.
                        x-kubernetes-preserve-unknown-fields: true
                      mirror:
                        description: The percentage of requests that is copied to
                          the canary, whose answers are dropped.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      weight:
                        description: The percentage of requests that the canary answers;
                          with match, of the matching requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                required:
                - release
                type: object
              formerRoutes:
                description: Routes of an earlier provider or service name, which
                  are kept until the present one is in effect.
                items:
                  description: FormerRoute is a route that the spec no longer asks
                    for.
                  properties:
                    replacedAt:
                      description: When its successor was seen in effect. It is removed
                        one drain delay later.
                      format: date-time
                      type: string
                    spec:
                      description: The accepted spec that it was made from.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - spec
                  type: object
                type: array
              gate:
                description: The webhook or the person that the Canary is waiting
                  for.
                properties:
                  deadline:
                    description: When the revision is rolled back if the gate stays
                      closed.
                    format: date-time
                    type: string
                  hook:
                    description: The name of the webhook that keeps it closed, if
                      one does.
                    type: string
                  kind:
                    description: GateKind is the type of a webhook, or one of the
                      gates that only a person opens.
                    type: string
                  revision:
                    description: The revision that is held.
                    type: string
                  since:
                    description: When the gate was first found closed.
                    format: date-time
                    type: string
                required:
                - kind
                - revision
                - since
                type: object
              group:
                description: The Canary's part in its CanaryGroup's release, while
                  it has one.
                properties:
                  decided:
                    additionalProperties:
                      format: int64
                      type: integer
                    description: The number of each other member's last decided release
                      at that time. A later one that fails takes this member with
                      it.
                    type: object
                  joinedAt:
                    description: When that was first seen.
                    format: date-time
                    type: string
                  name:
                    description: The name of the CanaryGroup.
                    type: string
                  passed:
                    description: Nothing but the group keeps it from its promotion.
                    type: boolean
                  ready:
                    description: Nothing but the group keeps this member from its
                      next step.
                    type: boolean
                  revision:
                    description: The revision that this member has to release.
                    type: string
                required:
                - joinedAt
                - name
                - revision
                type: object
              history:
                description: The last ten releases, newest first.
                items:
                  description: ReleaseRecord is a release that has been decided.
                  properties:
                    commands:
                      description: The latest commands that were obeyed, oldest first.
                      items:
                        description: CommandRecord is a CanaryCommand that was obeyed.
                        properties:
                          action:
                            type: string
                          by:
                            description: Who the command said that it came from.
                            type: string
                          name:
                            type: string
                          reason:
                            type: string
                          step:
                            description: The step that the release was on.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          time:
                            format: date-time
                            type: string
                        required:
                        - action
                        - name
                        - time
                        type: object
                      type: array
                    endedAt:
                      format: date-time
                      type: string
                    failedMember:
                      description: The member of that group whose failure rolled it
                        back.
                      type: string
                    group:
                      description: The CanaryGroup whose release it was part of.
                      type: string
                    message:
                      type: string
                    number:
                      format: int64
                      type: integer
                    outcome:
                      description: Outcome is how a release ended.
                      type: string
                    override:
                      description: The CanaryOverride that exempted the release from
                        the policies' freezes and windows.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    reason:
                      description: The cause in one word, for scripts.
                      type: string
                    revision:
                      description: Revision names an immutable snapshot of a pod template
                        and its configuration.
                      properties:
                        id:
                          type: string
                        images:
                          items:
                            type: string
                          type: array
                        inherited:
                          description: The revision was found running in a primary
                            that Serin did not create.
                          type: boolean
                        renewed:
                          additionalProperties:
                            type: string
                          description: For each Secret that was renewed since, the
                            copy that the primary reads in place of the snapshot's.
                          type: object
                        surge:
                          description: The revision came back by an undo, in which
                            no canary stands in. The primary then starts new pods
                            before it stops old ones.
                          type: boolean
                      required:
                      - id
                      type: object
                    stable:
                      description: The revision that was stable when the release began.
                      type: string
                    stableImages:
                      description: The images of that revision.
                      items:
                        type: string
                      type: array
                    startedAt:
                      format: date-time
                      type: string
                    startedBy:
                      type: string
                  required:
                  - endedAt
                  - number
                  - outcome
                  - reason
                  - revision
                  - startedAt
                  type: object
                type: array
              hold:
                description: The policy or the group that keeps a revision from going
                  further.
                properties:
                  message:
                    description: Why, in words.
                    type: string
                  reason:
                    description: HoldReason says what holds a revision.
                    type: string
                  until:
                    description: When it ends by itself, if it does.
                    format: date-time
                    type: string
                required:
                - message
                - reason
                type: object
              iterations:
                description: Rounds begun in an A/B or blue/green release.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              jobs:
                description: The Jobs that hooks are running, and those whose result
                  still counts.
                items:
                  description: JobRun is one run of a hook's Job, for as long as a
                    release depends on it.
                  properties:
                    deadline:
                      description: When the hook fails if the Job has not finished.
                      format: date-time
                      type: string
                    digest:
                      description: A digest of the hook's type, name, CronJob and
                        metadata. An edit of any of them ends the run.
                      type: string
                    failure:
                      description: Why the hook failed, if it has.
                      type: string
                    hook:
                      description: The hook's name.
                      type: string
                    name:
                      description: The Job's name.
                      type: string
                    passed:
                      type: boolean
                    release:
                      description: The number of the release.
                      format: int64
                      type: integer
                    round:
                      description: The round of that release.
                      type: string
                  required:
                  - deadline
                  - digest
                  - hook
                  - name
                  - release
                  type: object
                type: array
              lastAppliedSpec:
                description: The revision last taken up.
                type: string
              lastCommand:
                description: The answer to the latest CanaryCommand, which keeps it
                  from being obeyed twice.
                properties:
                  message:
                    type: string
                  obeyed:
                    type: boolean
                  uid:
                    description: |-
                      UID is a type that holds unique ID values, including UUIDs.  Because we
                      don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                      intent and helps make sure that UIDs and names do not get conflated.
                    type: string
                required:
                - message
                - obeyed
                - uid
                type: object
              lastPromotedSpec:
                description: The revision last promoted.
                type: string
              lastTransitionTime:
                description: When this status last changed.
                format: date-time
                type: string
              measurements:
                description: The latest round of checks. Of more than 50, those that
                  passed are left out first.
                items:
                  description: Measurement is one check's latest result.
                  properties:
                    max:
                      type: number
                    message:
                      description: What was found, as a clause that can follow the
                        metric's name.
                      type: string
                    min:
                      type: number
                    name:
                      description: The metric's name in the analysis.
                      type: string
                    outcome:
                      description: |-
                        Pass, Fail, NoData or Error. A round with any Fail counts as one failed check, and the metric's
                        onNoData and onError decide the last two.
                      type: string
                    primaryValue:
                      description: |-
                        The primary's value, where the check failed and the primary breaks the same bound.
                        It is measured only under analysis.comparison.
                      type: number
                    reason:
                      description: Why the check did not pass, in one word.
                      type: string
                    time:
                      format: date-time
                      type: string
                    unit:
                      description: 'The unit of the value and its bounds, where it
                        is known: "%" or "ms".'
                      type: string
                    value:
                      description: Unset unless the provider gave a number.
                      type: number
                  required:
                  - name
                  - outcome
                  - time
                  type: object
                type: array
              message:
                description: One sentence on what the Canary is doing or waiting for.
                type: string
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              partition:
                description: Which of a StatefulSet's pods are the canary. While it
                  is unset, all are the primary's.
                properties:
                  grownAt:
                    description: When a pod last changed sides. Older samples under
                      its name are the stable revision's.
                    format: date-time
                    type: string
                  ordinals:
                    description: The ordinals of its pods, by which the checks tell
                      the sides apart.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    type: array
                  revision:
                    type: string
                  stableOrdinals:
                    description: The ordinals of the stable pods.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    type: array
                required:
                - revision
                type: object
              pending:
                description: The revision whose release cannot start yet, in phase
                  Waiting.
                properties:
                  id:
                    type: string
                  images:
                    items:
                      type: string
                    type: array
                  inherited:
                    description: The revision was found running in a primary that
                      Serin did not create.
                    type: boolean
                  renewed:
                    additionalProperties:
                      type: string
                    description: For each Secret that was renewed since, the copy
                      that the primary reads in place of the snapshot's.
                    type: object
                  surge:
                    description: The revision came back by an undo, in which no canary
                      stands in. The primary then starts new pods before it stops
                      old ones.
                    type: boolean
                required:
                - id
                type: object
              phase:
                default: ""
                description: Empty until the adoption begins. It is never left out,
                  as Argo CD's health check fails without it.
                enum:
                - ""
                - Initializing
                - Initialized
                - Waiting
                - Progressing
                - WaitingPromotion
                - Promoting
                - Finalising
                - Succeeded
                - Failed
                - Terminating
                - Terminated
                type: string
              policy:
                description: What the CanaryPolicies that select this Canary add to
                  its spec. A release keeps those that it began with.
                properties:
                  origins:
                    description: Which policy each field in force came from, unless
                      it is the Canary's own.
                    items:
                      description: Origin says where a field of the spec in force
                        came from.
                      properties:
                        field:
                          description: Its path, such as spec.analysis.interval.
                          type: string
                        policy:
                          description: The name of the CanaryPolicy.
                          type: string
                        required:
                          description: The Canary cannot change it.
                          type: boolean
                      required:
                      - field
                      - policy
                      type: object
                    type: array
                  terms:
                    description: The policies that add anything to a spec, the one
                      whose defaults prevail first.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              previousSessionAffinityCookie:
                description: The canary's former cookie, which browsers are told to
                  drop.
                type: string
              primaryReplicas:
                description: The primary's size, so that a deleted primary returns
                  as large as it was.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              primarySessionAffinityCookie:
                description: The cookie that keeps a client on the primary.
                type: string
              readySince:
                description: Since when a side that is about to get its first traffic
                  has had its pods ready.
                format: date-time
                type: string
              rejected:
                description: The revision that was last rolled back. It is not released
                  again until someone retries it.
                type: string
              release:
                description: The release under way.
                properties:
                  candidate:
                    description: Revision names an immutable snapshot of a pod template
                      and its configuration.
                    properties:
                      id:
                        type: string
                      images:
                        items:
                          type: string
                        type: array
                      inherited:
                        description: The revision was found running in a primary that
                          Serin did not create.
                        type: boolean
                      renewed:
                        additionalProperties:
                          type: string
                        description: For each Secret that was renewed since, the copy
                          that the primary reads in place of the snapshot's.
                        type: object
                      surge:
                        description: The revision came back by an undo, in which no
                          canary stands in. The primary then starts new pods before
                          it stops old ones.
                        type: boolean
                    required:
                    - id
                    type: object
                  checkedAt:
                    description: When the checks last answered.
                    format: date-time
                    type: string
                  commands:
                    description: The latest commands that were obeyed, oldest first.
                    items:
                      description: CommandRecord is a CanaryCommand that was obeyed.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    type: array
                  crashes:
                    description: The restarts and evictions of both sides' pods since
                      the candidate was first judged.
                    properties:
                      canary:
                        description: CrashTally counts one side's crashes.
                        properties:
                          count:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          latest:
                            description: The time of the latest crash that is counted.
                            format: date-time
                            type: string
                          podRounds:
                            description: The side's pods, added up over the rounds.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          what:
                            description: Its container and reason.
                            type: string
                        type: object
                      primary:
                        description: CrashTally counts one side's crashes.
                        properties:
                          count:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          latest:
                            description: The time of the latest crash that is counted.
                            format: date-time
                            type: string
                          podRounds:
                            description: The side's pods, added up over the rounds.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          what:
                            description: Its container and reason.
                            type: string
                        type: object
                      strikes:
                        description: The rounds in which the canary crashed, and had
                          done so more often than the primary.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  damage:
                    description: What the latest round or look that found failures
                      has seen.
                    properties:
                      queries:
                        description: |-
                          The queries of the built-in checks that did not pass.
                          A MetricTemplate's query is left out, because it may belong to another namespace.
                        items:
                          description: CheckQuery is the PromQL of one check.
                          properties:
                            check:
                              type: string
                            query:
                              type: string
                          required:
                          - check
                          - query
                          type: object
                        type: array
                      requests:
                        description: The requests that the canary served in this release,
                          as far as Prometheus had them.
                        properties:
                          bad:
                            description: How many of them failed, or were slow.
                            format: int64
                            type: integer
                          total:
                            format: int64
                            type: integer
                          worst:
                            description: The commonest failures, up to five.
                            items:
                              description: FailureKind counts the failed requests
                                with one code at one endpoint.
                              properties:
                                code:
                                  type: string
                                endpoint:
                                  type: string
                                requests:
                                  format: int64
                                  type: integer
                              required:
                              - requests
                              type: object
                            type: array
                        required:
                        - bad
                        - total
                        type: object
                    type: object
                  dueAt:
                    description: When the next round of checks is due. Rounds go on
                      whatever a step is waiting for.
                    format: date-time
                    type: string
                  endsAt:
                    description: When the current step has had its time. Unset until
                      its pods and its route are in place.
                    format: date-time
                    type: string
                  heldSince:
                    description: Since when checks without an answer have held the
                      release.
                    format: date-time
                    type: string
                  judgedSince:
                    description: When the candidate was first put to the test. Older
                      data is of another revision.
                    format: date-time
                    type: string
                  number:
                    description: Counts this Canary's releases from 1.
                    format: int64
                    type: integer
                  opened:
                    description: The gates behind the current step that have opened.
                    items:
                      description: GateKind is the type of a webhook, or one of the
                        gates that only a person opens.
                      type: string
                    type: array
                  outcome:
                    description: Set once the release is decided. Traffic and pods
                      are then wound down.
                    type: string
                  override:
                    description: The CanaryOverride that exempts this release from
                      the policies' freezes and windows.
                    properties:
                      action:
                        type: string
                      by:
                        description: Who the command said that it came from.
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      step:
                        description: The step that the release was on.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      time:
                        format: date-time
                        type: string
                    required:
                    - action
                    - name
                    - time
                    type: object
                  passing:
                    description: The latest round of checks passed.
                    type: boolean
                  paused:
                    description: A person has stopped the release from going further.
                      Checks go on.
                    type: boolean
                  preRolloutFailure:
                    description: Why the pre-rollout hooks last failed, until they
                      pass.
                    type: string
                  promotion:
                    description: How far the candidate has got into the primary.
                    type: string
                  recoveries:
                    description: How many times in a row the primary has done so at
                      once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  served:
                    description: The current step has had its time and passed. Only
                      gates can hold it now.
                    type: boolean
                  size:
                    description: The sizes that shares of traffic are measured against.
                    properties:
                      canary:
                        description: The canary's size before any share of traffic
                          asks for more.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      peak:
                        description: The most pods that the canary's traffic has needed.
                          None of them go before the end.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      primary:
                        description: The primary's size when the release began, or
                          in place its largest since. This many pods carry 100%.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      primaryReady:
                        description: How many pods were ready when it began.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      requested:
                        description: The replicas that the user set on the target,
                          which the primary takes over with the promotion.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    required:
                    - canary
                    - primary
                    type: object
                  startedAt:
                    format: date-time
                    type: string
                  startedBy:
                    description: The CanaryCommand that started this release, if one
                      did.
                    type: string
                  step:
                    description: The current step, from 1; 0 before the first.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  steps:
                    description: How many steps there are.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  undo:
                    description: Set if the candidate is an earlier stable revision,
                      which goes straight into the primary.
                    properties:
                      cause:
                        description: What the watch after the promotion found. It
                          is empty if a person asked for the undo.
                        type: string
                      from:
                        description: The target's revision when the undo began. It
                          counts as rejected afterwards.
                        type: string
                    type: object
                  unsteadySince:
                    description: When the canary first lost pods since it last had
                      them all for a round of checks.
                    format: date-time
                    type: string
                  waived:
                    description: A person has waived the remaining steps, checks and
                      gates.
                    type: boolean
                  wanted:
                    description: The traffic that the current step asks for. The route
                      differs while pods are missing.
                    properties:
                      match:
                        description: Only requests that meet one of these conditions
                          can reach the canary.
                        x-kubernetes-preserve-unknown-fields: true
                      mirror:
                        description: The percentage of requests that is copied to
                          the canary, whose answers are dropped.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      weight:
                        description: The percentage of requests that the canary answers;
                          with match, of the matching requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  withdrawnSince:
                    description: Since when the canary's traffic is withdrawn, to
                      see whether a primary that fails too recovers without it.
                    format: date-time
                    type: string
                required:
                - candidate
                - number
                - size
                - startedAt
                type: object
              renewals:
                description: Secrets that a machine has renewed, and that the primary
                  does not read yet.
                items:
                  description: Renewal is a version of a Secret on its way to the
                    primary.
                  properties:
                    copy:
                      description: The copy that holds this version.
                      type: string
                    secret:
                      description: The Secret, as in "secret/web-tls".
                      type: string
                    seenAt:
                      description: When this version was first seen.
                      format: date-time
                      type: string
                    since:
                      description: Since when the primary has been behind, by this
                        version or an earlier one.
                      format: date-time
                      type: string
                    withheld:
                      description: This version was pushed together with a revision,
                        or failed a release of its own. Only a promotion takes it
                        to the primary.
                      type: boolean
                  required:
                  - copy
                  - secret
                  - seenAt
                  - since
                  type: object
                type: array
              route:
                description: What the route is to do. Unset until Serin has taken
                  the route over.
                properties:
                  apexOnTarget:
                    description: |-
                      The apex Service still leads to the target, or does so again. It changes only while
                      the route bypasses it: a Service whose ports change has no endpoints for a moment.
                    type: boolean
                  handedBack:
                    description: The Canary is being deleted, and the route leads
                      to the target again.
                    type: boolean
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    x-kubernetes-preserve-unknown-fields: true
                  mirror:
                    description: The percentage of requests that is copied to the
                      canary, whose answers are dropped.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  since:
                    description: When the route was seen to be in effect. Steps and
                      drains are timed from here.
                    format: date-time
                    type: string
                  weight:
                    description: The percentage of requests that the canary answers;
                      with match, of the matching requests.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              series:
                description: |-
                  The series that the latest release's built-in checks and comparisons read. Each side has its own choice, so a
                  release may change the app's metrics library.
                properties:
                  canary:
                    description: SeriesChoice is what was found of one side in Prometheus.
                      While it is empty, the provider's usual series are read.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                  observedGeneration:
                    description: The generation of the spec that they were chosen
                      for.
                    format: int64
                    type: integer
                  primary:
                    description: SeriesChoice is what was found of one side in Prometheus.
                      While it is empty, the provider's usual series are read.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                type: object
              sessionAffinityCookie:
                description: The cookie that keeps a client on the canary. It is kept
                  here so that a restart of the controller moves nobody.
                type: string
              stable:
                description: |-
                  The revision that the primary returns to, whatever happens. Each revision is stored in a ControllerRevision, with
                  immutable copies of its configuration. These stay while it is among the last ten releases, or a workload reads
                  them.
                properties:
                  id:
                    type: string
                  images:
                    items:
                      type: string
                    type: array
                  inherited:
                    description: The revision was found running in a primary that
                      Serin did not create.
                    type: boolean
                  renewed:
                    additionalProperties:
                      type: string
                    description: For each Secret that was renewed since, the copy
                      that the primary reads in place of the snapshot's.
                    type: object
                  surge:
                    description: The revision came back by an undo, in which no canary
                      stands in. The primary then starts new pods before it stops
                      old ones.
                    type: boolean
                required:
                - id
                type: object
              stablePort:
                description: Where the stable revision listens, while that is not
                  the target port that the spec names.
                properties:
                  revision:
                    type: string
                  targetPort:
                    anyOf:
                    - type: integer
                    - type: string
                    x-kubernetes-int-or-string: true
                required:
                - revision
                - targetPort
                type: object
              stalePods:
                description: |-
                  The target has pods that may have read another configuration than its present one.
                  A release replaces them before it judges.
                type: boolean
              steps:
                description: |-
                  The steps that the latest release took, whatever the spec says by now. Once it has ended, those
                  that it did not reach follow. There are at most 100, and the earliest are left out first.
                items:
                  description: StepRecord is a step of a release, as it was planned
                    at the time.
                  properties:
                    approval:
                      description: A person has to promote it.
                      type: boolean
                    matched:
                      description: The weight is of the requests that meet a match.
                      type: boolean
                    mirror:
                      description: The percentage of requests that is copied to the
                        canary.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    notReached:
                      description: The release ended before this step.
                      type: boolean
                    number:
                      description: Its place in the plan, from 1. After an edit of
                        the plan, a number can be skipped or come again.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    seconds:
                      description: The least time that the step takes.
                      format: int64
                      type: integer
                    weight:
                      description: The percentage of requests that the canary answers.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - number
                  type: object
                type: array
              target:
                description: What the target asks for, as last seen.
                properties:
                  configs:
                    additionalProperties:
                      type: string
                    description: Checksums of the target's ConfigMaps and Secrets.
                    type: object
                  pushedAt:
                    description: When somebody pushed the revision, until it has traffic
                      or a verdict.
                    format: date-time
                    type: string
                  revision:
                    description: The ID of the target's revision.
                    type: string
                  template:
                    description: A digest of the target's template alone.
                    type: string
                required:
                - revision
                - template
                type: object
              trackedConfigs:
                additionalProperties:
                  type: string
                description: |-
                  Checksums of the ConfigMaps and Secrets of the revision last taken up.
                  A Secret's is salted with its UID, so that those who may read the Canary cannot use it to test guesses.
                type: object
              trail:
                description: The last 30 rounds of checks of the latest release, oldest
                  first.
                items:
                  description: TrailPoint is a past round of checks.
                  properties:
                    step:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    time:
                      format: date-time
                      type: string
                    values:
                      additionalProperties:
                        type: number
                      description: The checks that gave a number, by name.
                      type: object
                    weight:
                      description: The canary's weight at the time.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - step
                  - time
                  type: object
                type: array
              unreported:
                description: The numbers of ended releases whose post-rollout hooks
                  have yet to be called.
                items:
                  format: int64
                  type: integer
                type: array
              userRoutes:
                description: The traffic is shifted in the user's own routes, and
                  Serin writes none.
                type: boolean
              wait:
                description: Since when the Canary has been waiting for something
                  that has a deadline.
                properties:
                  overdue:
                    description: The deadline has passed, with nothing safer to do
                      than to say so and wait on.
                    type: boolean
                  since:
                    format: date-time
                    type: string
                required:
                - since
                type: object
              watch:
                description: The watch that follows a promotion, while it lasts.
                properties:
                  lookedAt:
                    description: When the stable revision's requests were last counted.
                    format: date-time
                    type: string
                  previous:
                    description: The revision that was stable then, and to which an
                      undo would return.
                    type: string
                  promotedAt:
                    description: When it ended.
                    format: date-time
                    type: string
                  releasedAt:
                    description: When the release began.
                    format: date-time
                    type: string
                  results:
                    description: For errorRate and latency. The counts under canary
                      are the stable revision's, and those under primary the previous
                      one's.
                    items:
                      description: ComparisonResult is one comparison's findings so
                        far.
                      properties:
                        atLeast:
                          description: 'With the verdict Worse: the canary''s share
                            is at least this many times the primary''s.'
                          type: number
                        canary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        endpoint:
                          description: 'With the verdict Worse: the endpoint at which
                            the canary is worse, if it is not in all.'
                          type: string
                        evidence:
                          description: The evidence against the canary, as a percentage
                            of what rolls it back.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        memory:
                          description: What the next look builds on.
                          properties:
                            bucket:
                              description: 'For latency: slowerThan as the histogram''s
                                le label spells it.'
                              type: string
                            bursts:
                              description: How bursty the primary has been.
                              properties:
                                recent:
                                  description: The latest of them.
                                  items:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  type: array
                                shapes:
                                  description: Their log-likelihood under each of
                                    a fixed list of degrees of burstiness.
                                  items:
                                    type: number
                                  type: array
                                windows:
                                  description: How many windows have been seen.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            cursor:
                              description: Where each side's next window begins.
                              properties:
                                canary:
                                  format: date-time
                                  type: string
                                fresh:
                                  description: |-
                                    The times are those of a start or a warm-up's end, and not of scrapes. The canary's next
                                    scrape may then hold earlier requests, even an earlier revision's.
                                  type: boolean
                                primary:
                                  format: date-time
                                  type: string
                              required:
                              - canary
                              - primary
                              type: object
                            excesses:
                              description: 'For cpu and memory: how many of the latest
                                windows in a row were beyond the tolerance.'
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            late:
                              description: The same for the ratios above the tolerated
                                one, if a regression began at some later window.
                              items:
                                type: number
                              type: array
                            ratios:
                              description: The log-likelihood of the counts so far,
                                under each of a fixed list of ratios between the sides.
                              items:
                                type: number
                              type: array
                            settings:
                              description: A digest of the settings that the rest
                                holds for. Under other settings the test begins again.
                              type: string
                            suspected:
                              description: How many endpoints have been given one.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            suspects:
                              description: 'For errorRate: the few endpoints that
                                have a test of their own.'
                              items:
                                description: SuspectEndpoint is the state of one endpoint's
                                  test.
                                properties:
                                  canary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  name:
                                    type: string
                                  number:
                                    description: Counts the suspects from 1. Later
                                      ones get a smaller part of the chance of a false
                                      alarm.
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  primary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  ratios:
                                    items:
                                      type: number
                                    type: array
                                required:
                                - canary
                                - name
                                - number
                                - primary
                                type: object
                              type: array
                            windows:
                              description: How many windows have been counted.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          required:
                          - cursor
                          - settings
                          type: object
                        message:
                          description: 'The findings in words: "canary fails 0.71%
                            of requests, primary 0.10%: at least 3.2 times worse".'
                          type: string
                        name:
                          description: errorRate, latency, cpu, memory, or the name
                            of a custom comparison.
                          type: string
                        points:
                          description: The counts over time, oldest first, for charts.
                            Beyond 20, neighbours are merged.
                          items:
                            description: ComparisonPoint is what was counted since
                              the point before it.
                            properties:
                              canary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              evidence:
                                description: The evidence at that time, as a percentage
                                  of what rolls the canary back.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              primary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              time:
                                format: date-time
                                type: string
                            required:
                            - canary
                            - primary
                            - time
                            type: object
                          type: array
                        primary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        slowerThan:
                          description: 'For latency: a request is bad if it takes
                            longer than this many milliseconds.'
                          type: number
                        unseenPercent:
                          description: 'With the verdict Undecided: a share of up
                            to about this percentage could have gone unseen.'
                          type: number
                        usage:
                          description: 'For cpu and memory: what was last measured.'
                          properties:
                            canary:
                              type: number
                            primary:
                              type: number
                            tolerated:
                              description: The most that the canary may use, at its
                                share of the load.
                              type: number
                          required:
                          - canary
                          - primary
                          type: object
                        verdict:
                          description: ComparisonVerdict is where one comparison stands.
                          type: string
                      required:
                      - canary
                      - memory
                      - message
                      - name
                      - primary
                      - verdict
                      type: object
                    type: array
                  series:
                    description: The series that they are counted from.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                required:
                - lookedAt
                - previous
                - promotedAt
                - releasedAt
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .status.canaryWeight
      name: Weight
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      priority: 1
      type: boolean
    - jsonPath: .status.failedChecks
      name: FailedChecks
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].interval
      name: Interval
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].mirror
      name: Mirror
      priority: 1
      type: boolean
    - jsonPath: .spec['analysis','canaryAnalysis'].stepWeight
      name: StepWeight
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].stepWeights
      name: StepWeights
      priority: 1
      type: string
    - jsonPath: .spec['analysis','canaryAnalysis'].maxWeight
      name: MaxWeight
      priority: 1
      type: string
    - jsonPath: .status.lastTransitionTime
      name: LastTransitionTime
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          Canary releases each new revision of a workload gradually, judges it by its metrics, and then
          promotes it or rolls it back.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              What to release, how traffic reaches it, and how it is judged.
              Durations are Go's, such as 30s, 1.5m or 1h. The API server refuses a few impossible values that Flagger's schema
              took. A Canary that was stored with one stays readable and can be deleted, but the next edit of its spec has to
              mend it.
            properties:
              analysis:
                description: The steps of a release, and the checks that judge each.
                properties:
                  alerts:
                    description: Who is told about releases.
                    items:
                      description: Alert sends a Canary's notices to an AlertProvider.
                      properties:
                        name:
                          description: A name for people to tell alerts apart by.
                          type: string
                        providerRef:
                          description: The AlertProvider that delivers the notices.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        severity:
                          description: The least severe notice that is sent. Defaults
                            to info.
                          enum:
                          - ""
                          - info
                          - warn
                          - error
                          type: string
                      required:
                      - name
                      - providerRef
                      type: object
                    type: array
                  canaryReadyThreshold:
                    description: The percentage of the canary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  comparison:
                    description: Judge the canary against the primary, besides the
                      checks.
                    properties:
                      cpu:
                        description: |-
                          Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_cpu_usage_seconds_total, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      custom:
                        description: |-
                          Compare other shares, each given by two MetricTemplates.
                          The counts are only as exact as the queries, because Serin cannot line up the sides' scrapes. It learns the
                          primary's past only from a Prometheus.
                        items:
                          description: |-
                            CustomComparison compares any share of bad events. Each template is rendered once for each side:
                            target is that side's workload, and variables.side is canary or primary.
                          properties:
                            badRef:
                              description: |-
                                The MetricTemplate that counts the bad events of the last interval.
                                If it finds no series, there were none.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            floorPercent:
                              description: A difference of up to this many percentage
                                points never matters. Defaults to 0.05, and to 0.5
                                for latency.
                              maximum: 100
                              minimum: 0
                              type: number
                            interval:
                              description: |-
                                The window of time that each count covers. Defaults to the interval of the analysis.
                                Serin asks again only when a whole window has passed.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration above 0; write one such
                                  as 5m
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                  && duration(self) > duration('0s')
                            name:
                              description: What the bad events are called, such as
                                declined-payments.
                              maxLength: 63
                              minLength: 1
                              type: string
                            templateVariables:
                              additionalProperties:
                                type: string
                              description: Values that both queries can use as variables.
                              type: object
                            toleratedRatio:
                              description: How many times the primary's share the
                                canary's may be. Defaults to 1.5.
                              maximum: 100
                              minimum: 1
                              type: number
                            totalRef:
                              description: The MetricTemplate that counts all events
                                of the last interval, the bad ones included.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            warmUp:
                              description: |-
                                How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                                to half an interval, up to 30s.
                                No step ends within it. One that is shorter than the scrape interval may have no effect.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  or 0s for none
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          required:
                          - badRef
                          - name
                          - totalRef
                          type: object
                        maxItems: 10
                        type: array
                      errorRate:
                        description: Compare the share of requests that fail. {} needs
                          no further setting.
                        properties:
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      falseAlarmPercent:
                        description: |-
                          The percentage of good releases that errorRate, latency and the custom comparisons together may stop by chance,
                          over all their looks. Defaults to 1.
                        exclusiveMinimum: true
                        maximum: 20
                        minimum: 0
                        type: number
                      holdDeadline:
                        description: |-
                          How long the release is held while both sides break a threshold, or a comparison cannot be
                          counted, before it is rolled back. Defaults to the progress deadline.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration above 0; write one such as 5m
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                            && duration(self) > duration('0s')
                      latency:
                        description: |-
                          Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
                          histogram with buckets, which TCP lacks.
                        properties:
                          fastEnough:
                            description: A request that is quicker than this is never
                              slow. Defaults to 10ms.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          percentile:
                            description: |-
                              A request is slow beyond the histogram bucket that holds this percentile of the primary's last 30 minutes. With
                              native histograms, Prometheus's default bounds stand in for buckets. Defaults to 95.
                            maximum: 99.9
                            minimum: 50
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      memory:
                        description: |-
                          Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_memory_working_set_bytes, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      watchAfterPromotion:
                        description: |-
                          For how long after a promotion errorRate and latency are compared with the time before the release.
                          A revision that does worse is undone. By default nothing is watched.
                          It can be up to 24h, and needs one of those two. A watch that cannot count undoes nothing, and ends with a warning.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration; write one such as 30m, or 0s
                            for none
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                    type: object
                  interval:
                    description: How long each step lasts. Defaults to 1m, and is
                      raised to the controller's -min-analysis-interval.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 30s, 1.5m or 1h
                      rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                  iterations:
                    description: |-
                      The number of rounds of an A/B test or a blue/green release, up to 10000. It overrides the weights. With the
                      kubernetes provider and no service.splitByReplicas, it defaults to 10.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  keepFailedPod:
                    description: |-
                      For how long one pod of a revision that was rolled back is kept, without traffic. By default none is.
                      An autoscaler's minimum keeps that many. They keep their labels, so network policies still apply, and go early if
                      the target changes or this field is removed. It needs a Deployment, and is refused with service.splitByReplicas or
                      for a copy that KEDA scales.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 1h, or 0s for
                        none
                      rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    items:
                      description: AnalysisMatch selects the requests that meet all
                        of its conditions.
                      properties:
                        headers:
                          additionalProperties:
                            description: HeaderMatch compares a header's value in
                              one of four ways.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The value is exactly this.
                                type: string
                              prefix:
                                description: The value begins with this.
                                type: string
                              regex:
                                description: The whole value matches this RE2 expression.
                                type: string
                              suffix:
                                description: The value ends with this.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has. For Istio.
                          type: object
                      type: object
                    type: array
                  maxWeight:
                    description: |-
                      The percentage of the last step that stepWeight takes, before the promotion. A stepWeight of 30 and a maxWeight of
                      50 give the steps 30 and 50. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  metrics:
                    description: The checks of each step. All are measured in each
                      round, and all must pass for the release to advance.
                    items:
                      description: 'Metric is one check: a number to measure, and
                        its bounds.'
                      properties:
                        holdDeadline:
                          description: |-
                            How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
                            due, that default is at least two windows and five minutes.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration above 0; write one such as
                              5m
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              && duration(self) > duration('0s')
                        interval:
                          description: |-
                            The window of time that the query looks at. Defaults to 1m.
                            Graphite's units min and sec work too, and each provider gets the window in its own units. A built-in check's is
                            widened to three scrapes if it is shorter.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        minSamples:
                          description: |-
                            For a built-in metric: fewer requests than this in the window count as no data.
                            The count is Prometheus's increase, which is an estimate.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                          x-kubernetes-validations:
                          - message: is negative; use a number of requests, or remove
                              it
                            rule: self >= 0
                        name:
                          description: |-
                            The check's name. request-success-rate (in percent) and request-duration (the 99th percentile, in whole
                            milliseconds) are built in. From v1alpha3, istio_requests_total and envoy_cluster_upstream_rq stand for the first,
                            and istio_request_duration_seconds_bucket and envoy_cluster_upstream_rq_time_bucket for the second, whatever the
                            provider. Any other name needs a query or a templateRef.
                          type: string
                        onError:
                          description: |-
                            What happens when the provider cannot answer: fail (the default) counts a failed check, and
                            hold keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        onNoData:
                          description: |-
                            What happens when the query finds nothing: fail (the default) counts a failed check, and hold
                            keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        query:
                          description: |-
                            A PromQL template that yields one number, for the Prometheus in spec.metricsServer. It replaces a built-in query of
                            the same name.
                          type: string
                        templateRef:
                          description: |-
                            The MetricTemplate that holds the query. It replaces query, and a built-in query of the same name. The template and
                            its Secret are read in each round.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        templateVariables:
                          additionalProperties:
                            type: string
                          description: Values that the query can use as variables.
                          type: object
                        threshold:
                          description: 'A single bound: the minimum for request-success-rate,
                            else the maximum. thresholdRange overrides it.'
                          type: number
                        thresholdRange:
                          description: The values that pass, both bounds included.
                          properties:
                            max:
                              description: The highest value that passes. Left out,
                                there is no upper bound.
                              type: number
                            min:
                              description: The lowest value that passes. Left out,
                                there is no lower bound.
                              type: number
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .holdDeadline
                        message: has no hold to limit; set onNoData or onError to
                          hold, or remove it
                        rule: '!has(self.holdDeadline) || has(self.onNoData) && self.onNoData
                          == ''hold'' || has(self.onError) && self.onError == ''hold'''
                    maxItems: 1000
                    type: array
                  mirror:
                    description: |-
                      Send the canary copies of live requests, and drop its answers, before it serves any.
                      It has no effect while match is set.
                    type: boolean
                  mirrorWeight:
                    description: The percentage of requests that mirror copies. Defaults
                      to all.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  primaryReadyThreshold:
                    description: The percentage of the primary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  series:
                    description: |-
                      The series that the built-in checks and comparisons read, whatever the provider. By default Serin finds them.
                      Prometheus may label the pods with namespace and pod, kubernetes_namespace and kubernetes_pod_name,
                      exported_namespace and exported_pod, or k8s_namespace_name and k8s_pod_name.
                    properties:
                      counter:
                        description: The counter of requests, such as shop_requests_total.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      histogram:
                        description: The histogram of durations, without _bucket.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      milliseconds:
                        description: The histogram counts in milliseconds, and not
                          in seconds.
                        type: boolean
                      statusLabel:
                        description: The counter's label that tells failure from success.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      success:
                        description: A regular expression for that label's whole value
                          in a request that went well. Defaults to HTTP's codes below
                          500.
                        maxLength: 200
                        type: string
                    required:
                    - counter
                    - statusLabel
                    type: object
                  sessionAffinity:
                    description: |-
                      Keep a client that has reached the canary there, by a cookie.
                      Only steps that split requests by weight set it, and it gets no request past a match. It has no effect where a
                      match tests the cookie header.
                    properties:
                      cookieName:
                        description: |-
                          The name of the cookie that keeps a client on the canary.
                          Its value is new in each release, and browsers are told to drop it once the canary has no weight.
                        minLength: 1
                        type: string
                      domain:
                        description: The cookies' Domain attribute.
                        type: string
                      httpOnly:
                        description: Hide the cookies from scripts.
                        type: boolean
                      maxAge:
                        default: 86400
                        description: The lifetime of the canary's cookie in seconds.
                          0 means the default too.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      partitioned:
                        description: Have browsers keep the cookies apart for each
                          top-level site.
                        type: boolean
                      path:
                        description: The cookies' Path attribute.
                        type: string
                      primaryCookieName:
                        description: The name of a second cookie, which keeps a client
                          on the primary for one interval, unless the weight is 100.
                        type: string
                      sameSite:
                        description: The cookies' SameSite attribute.
                        enum:
                        - Strict
                        - Lax
                        - None
                        type: string
                      secure:
                        description: Have browsers send the cookies over HTTPS only.
                        type: boolean
                    required:
                    - cookieName
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .primaryCookieName
                      message: is the same as cookieName; give the two cookies different
                        names
                      rule: '!has(self.primaryCookieName) || self.primaryCookieName
                        != self.cookieName'
                  stepWeight:
                    description: The percentage of traffic that each step adds to
                      the canary.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeightPromotion:
                    description: The percentage that each step returns to the primary
                      after a promotion. Defaults to all at once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeights:
                    description: The canary's percentage at each step, rising. It
                      takes the place of stepWeight and maxWeight.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    maxItems: 1000
                    type: array
                  steps:
                    description: The steps of a release, in order. They take the place
                      of iterations, the weights, match and mirror.
                    items:
                      description: |-
                        AnalysisStep holds some traffic on the canary for a while. One with no weight, match or mirror
                        keeps the traffic of the step before it.
                      properties:
                        approval:
                          description: Once the step has passed, stay on it until
                            a person promotes it. Checks go on meanwhile.
                          type: boolean
                        duration:
                          description: How long the step lasts. Defaults to the interval,
                            which is also how often it is checked.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        match:
                          description: Only requests that meet one of these conditions
                            can reach the canary.
                          items:
                            description: AnalysisMatch selects the requests that meet
                              all of its conditions.
                            properties:
                              headers:
                                additionalProperties:
                                  description: HeaderMatch compares a header's value
                                    in one of four ways.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The value is exactly this.
                                      type: string
                                    prefix:
                                      description: The value begins with this.
                                      type: string
                                    regex:
                                      description: The whole value matches this RE2
                                        expression.
                                      type: string
                                    suffix:
                                      description: The value ends with this.
                                      type: string
                                  type: object
                                description: Conditions on headers, by name.
                                type: object
                              queryParams:
                                additionalProperties:
                                  description: StringMatch compares a text in one
                                    of three ways. With none set, the text only has
                                    to be present.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The text is exactly this.
                                      type: string
                                    prefix:
                                      description: The text begins with this.
                                      type: string
                                    regex:
                                      description: The whole text matches this RE2
                                        expression.
                                      type: string
                                  type: object
                                description: Conditions on query parameters, by name.
                                type: object
                              sourceLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the calling pod has. For
                                  Istio.
                                type: object
                            type: object
                          type: array
                        mirror:
                          description: |-
                            The percentage of requests that is copied to the canary, whose answers are dropped.
                            It cannot share a step with weight or match.
                          format: int32
                          maximum: 100
                          minimum: 1
                          type: integer
                        weight:
                          description: |-
                            The percentage of requests that the canary answers. With match, of the matching requests, and by default all of them.
                            It may fall from one step to the next, and 0 leaves the canary only the traffic that is sent to its own Service.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .mirror
                        message: cannot share a step with weight or match; give it
                          a step of its own
                        rule: '!has(self.mirror) || !has(self.weight) && !has(self.match)'
                    maxItems: 100
                    type: array
                  threshold:
                    description: How many failed rounds of checks roll the release
                      back. Defaults to 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  webhooks:
                    description: HTTP calls and Jobs that gate, test or report a release.
                      Up to ten of them can have a job.
                    items:
                      description: Webhook is an HTTP POST made at some point of a
                        release, or a Job that is run there.
                      properties:
                        deadline:
                          description: |-
                            How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
                            The time starts again after a pause or a suspension.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        disableTLS:
                          description: Do not verify the server's certificate. The
                            connection is still encrypted.
                          type: boolean
                        headersFrom:
                          description: |-
                            A Secret in this namespace, each key of which is sent as a header.
                            It is read for each call, so it can be rotated. While it is missing the hook fails, and if that is a pre-rollout or
                            rollout hook, no release starts.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                          required:
                          - name
                          type: object
                        job:
                          description: |-
                            A Job to run in place of a call. For pre-rollout, rollout and post-rollout hooks.
                            The other types are asked until they agree, so a test there would be repeated until it passed by chance.
                          properties:
                            cronJobRef:
                              description: |-
                                The CronJob whose template is run. It must be in this namespace, suspended, and labelled serin.dev/hook=true.
                                Serin sets restartPolicy to Never so that a failed pod stays, removes ttlSecondsAfterFinished, and limits
                                activeDeadlineSeconds to 30s beyond the hook's timeout. A change to the CronJob applies from the next run on.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - cronJobRef
                          type: object
                        metadata:
                          additionalProperties:
                            type: string
                          description: |-
                            Sent in the payload as it is, with no templating. A Job gets each key as a variable SERIN_METADATA_<KEY>, in
                            capitals and with _ for all but letters and digits.
                          type: object
                        muteAlert:
                          description: Send no alert when this gate is closed.
                          type: boolean
                        name:
                          description: The name that status, events and alerts show.
                            It is not sent.
                          type: string
                        retries:
                          description: |-
                            How many more attempts follow a network error, a timeout, a 429, or a 5xx other than 501. The pause doubles from 1s
                            to 30s, and Retry-After can lengthen it to 5m. For a job it is the backoffLimit, unless the template sets a limit.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        timeout:
                          description: How long each attempt may take. Defaults to
                            10s. For a job it covers all attempts, and defaults to
                            10m.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        type:
                          description: When the call is made. Defaults to rollout,
                            which is with each round of checks.
                          enum:
                          - ""
                          - confirm-rollout
                          - pre-rollout
                          - rollout
                          - confirm-traffic-increase
                          - confirm-promotion
                          - post-rollout
                          - rollback
                          - event
                          type: string
                        url:
                          description: The http or https URL to call. The controller's
                            HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .url
                        message: is missing; set url, or job to run a Job
                        rule: has(self.url) || has(self.job)
                    maxItems: 1000
                    type: array
                type: object
              autoscalerRef:
                description: |-
                  The target's autoscaler, in the mode Copy. The primary gets a copy whose name ends in -primary, and which follows
                  the original. Defaults to the one that scaled the target when it was adopted, unless you scale the primary
                  yourself.
                properties:
                  apiVersion:
                    description: The autoscaler's API group and version, such as autoscaling/v2.
                    type: string
                  kind:
                    description: HorizontalPodAutoscaler, or KEDA's ScaledObject.
                    enum:
                    - HorizontalPodAutoscaler
                    - ScaledObject
                    type: string
                  name:
                    description: The autoscaler's name.
                    type: string
                  primaryScalerQueries:
                    additionalProperties:
                      type: string
                    description: |-
                      The queries of the primary's ScaledObject, by the name of their trigger.
                      By default they are the target's, in which its name, with or without -canary, is replaced by the primary's.
                    type: object
                  primaryScalerReplicas:
                    description: The bounds of the primary's autoscaler. Each defaults
                      to that of the target's.
                    properties:
                      maxReplicas:
                        description: The most pods.
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        type: integer
                      minReplicas:
                        description: The fewest pods.
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .minReplicas
                      message: is above maxReplicas; lower it, or raise maxReplicas
                      rule: '!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas
                        <= self.maxReplicas'
                required:
                - kind
                - name
                type: object
              canaryAnalysis:
                description: |-
                  The name that v1alpha3 had for analysis. It has no effect while analysis is set.
                  Both API versions have the same schema, so either takes both names.
                properties:
                  alerts:
                    description: Who is told about releases.
                    items:
                      description: Alert sends a Canary's notices to an AlertProvider.
                      properties:
                        name:
                          description: A name for people to tell alerts apart by.
                          type: string
                        providerRef:
                          description: The AlertProvider that delivers the notices.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        severity:
                          description: The least severe notice that is sent. Defaults
                            to info.
                          enum:
                          - ""
                          - info
                          - warn
                          - error
                          type: string
                      required:
                      - name
                      - providerRef
                      type: object
                    type: array
                  canaryReadyThreshold:
                    description: The percentage of the canary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  comparison:
                    description: Judge the canary against the primary, besides the
                      checks.
                    properties:
                      cpu:
                        description: |-
                          Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_cpu_usage_seconds_total, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      custom:
                        description: |-
                          Compare other shares, each given by two MetricTemplates.
                          The counts are only as exact as the queries, because Serin cannot line up the sides' scrapes. It learns the
                          primary's past only from a Prometheus.
                        items:
                          description: |-
                            CustomComparison compares any share of bad events. Each template is rendered once for each side:
                            target is that side's workload, and variables.side is canary or primary.
                          properties:
                            badRef:
                              description: |-
                                The MetricTemplate that counts the bad events of the last interval.
                                If it finds no series, there were none.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            floorPercent:
                              description: A difference of up to this many percentage
                                points never matters. Defaults to 0.05, and to 0.5
                                for latency.
                              maximum: 100
                              minimum: 0
                              type: number
                            interval:
                              description: |-
                                The window of time that each count covers. Defaults to the interval of the analysis.
                                Serin asks again only when a whole window has passed.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration above 0; write one such
                                  as 5m
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                  && duration(self) > duration('0s')
                            name:
                              description: What the bad events are called, such as
                                declined-payments.
                              maxLength: 63
                              minLength: 1
                              type: string
                            templateVariables:
                              additionalProperties:
                                type: string
                              description: Values that both queries can use as variables.
                              type: object
                            toleratedRatio:
                              description: How many times the primary's share the
                                canary's may be. Defaults to 1.5.
                              maximum: 100
                              minimum: 1
                              type: number
                            totalRef:
                              description: The MetricTemplate that counts all events
                                of the last interval, the bad ones included.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                namespace:
                                  description: The object's namespace. Defaults to
                                    the Canary's.
                                  type: string
                              required:
                              - name
                              type: object
                            warmUp:
                              description: |-
                                How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                                to half an interval, up to 30s.
                                No step ends within it. One that is shorter than the scrape interval may have no effect.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  or 0s for none
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          required:
                          - badRef
                          - name
                          - totalRef
                          type: object
                        maxItems: 10
                        type: array
                      errorRate:
                        description: Compare the share of requests that fail. {} needs
                          no further setting.
                        properties:
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      falseAlarmPercent:
                        description: |-
                          The percentage of good releases that errorRate, latency and the custom comparisons together may stop by chance,
                          over all their looks. Defaults to 1.
                        exclusiveMinimum: true
                        maximum: 20
                        minimum: 0
                        type: number
                      holdDeadline:
                        description: |-
                          How long the release is held while both sides break a threshold, or a comparison cannot be
                          counted, before it is rolled back. Defaults to the progress deadline.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration above 0; write one such as 5m
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                            && duration(self) > duration('0s')
                      latency:
                        description: |-
                          Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
                          histogram with buckets, which TCP lacks.
                        properties:
                          fastEnough:
                            description: A request that is quicker than this is never
                              slow. Defaults to 10ms.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                          floorPercent:
                            description: A difference of up to this many percentage
                              points never matters. Defaults to 0.05, and to 0.5 for
                              latency.
                            maximum: 100
                            minimum: 0
                            type: number
                          percentile:
                            description: |-
                              A request is slow beyond the histogram bucket that holds this percentile of the primary's last 30 minutes. With
                              native histograms, Prometheus's default bounds stand in for buckets. Defaults to 95.
                            maximum: 99.9
                            minimum: 50
                            type: number
                          toleratedRatio:
                            description: How many times the primary's share the canary's
                              may be. Defaults to 1.5.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: |-
                              How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
                              to half an interval, up to 30s.
                              No step ends within it. One that is shorter than the scrape interval may have no effect.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      memory:
                        description: |-
                          Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
                          container_memory_working_set_bytes, by the labels namespace and pod.
                        properties:
                          floor:
                            description: 'A difference of up to this much never matters:
                              millicores for cpu, MiB for memory. Defaults to 50.'
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            type: integer
                          toleratedRatio:
                            description: |-
                              How many times the primary's usage the canary's may be. Defaults to 1.5.
                              A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
                              fewer, so a higher cost for each request may show only at the later steps.
                            maximum: 100
                            minimum: 1
                            type: number
                          warmUp:
                            description: How long nothing is measured after the canary
                              gains pods. Defaults to half an interval, up to 30s.
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: is not a duration; write one such as 30s, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      watchAfterPromotion:
                        description: |-
                          For how long after a promotion errorRate and latency are compared with the time before the release.
                          A revision that does worse is undone. By default nothing is watched.
                          It can be up to 24h, and needs one of those two. A watch that cannot count undoes nothing, and ends with a warning.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration; write one such as 30m, or 0s
                            for none
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                    type: object
                  interval:
                    description: How long each step lasts. Defaults to 1m, and is
                      raised to the controller's -min-analysis-interval.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 30s, 1.5m or 1h
                      rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                  iterations:
                    description: |-
                      The number of rounds of an A/B test or a blue/green release, up to 10000. It overrides the weights. With the
                      kubernetes provider and no service.splitByReplicas, it defaults to 10.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  keepFailedPod:
                    description: |-
                      For how long one pod of a revision that was rolled back is kept, without traffic. By default none is.
                      An autoscaler's minimum keeps that many. They keep their labels, so network policies still apply, and go early if
                      the target changes or this field is removed. It needs a Deployment, and is refused with service.splitByReplicas or
                      for a copy that KEDA scales.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a duration; write one such as 1h, or 0s for
                        none
                      rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    items:
                      description: AnalysisMatch selects the requests that meet all
                        of its conditions.
                      properties:
                        headers:
                          additionalProperties:
                            description: HeaderMatch compares a header's value in
                              one of four ways.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The value is exactly this.
                                type: string
                              prefix:
                                description: The value begins with this.
                                type: string
                              regex:
                                description: The whole value matches this RE2 expression.
                                type: string
                              suffix:
                                description: The value ends with this.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has. For Istio.
                          type: object
                      type: object
                    type: array
                  maxWeight:
                    description: |-
                      The percentage of the last step that stepWeight takes, before the promotion. A stepWeight of 30 and a maxWeight of
                      50 give the steps 30 and 50. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  metrics:
                    description: The checks of each step. All are measured in each
                      round, and all must pass for the release to advance.
                    items:
                      description: 'Metric is one check: a number to measure, and
                        its bounds.'
                      properties:
                        holdDeadline:
                          description: |-
                            How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
                            due, that default is at least two windows and five minutes.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration above 0; write one such as
                              5m
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              && duration(self) > duration('0s')
                        interval:
                          description: |-
                            The window of time that the query looks at. Defaults to 1m.
                            Graphite's units min and sec work too, and each provider gets the window in its own units. A built-in check's is
                            widened to three scrapes if it is shorter.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        minSamples:
                          description: |-
                            For a built-in metric: fewer requests than this in the window count as no data.
                            The count is Prometheus's increase, which is an estimate.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                          x-kubernetes-validations:
                          - message: is negative; use a number of requests, or remove
                              it
                            rule: self >= 0
                        name:
                          description: |-
                            The check's name. request-success-rate (in percent) and request-duration (the 99th percentile, in whole
                            milliseconds) are built in. From v1alpha3, istio_requests_total and envoy_cluster_upstream_rq stand for the first,
                            and istio_request_duration_seconds_bucket and envoy_cluster_upstream_rq_time_bucket for the second, whatever the
                            provider. Any other name needs a query or a templateRef.
                          type: string
                        onError:
                          description: |-
                            What happens when the provider cannot answer: fail (the default) counts a failed check, and
                            hold keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        onNoData:
                          description: |-
                            What happens when the query finds nothing: fail (the default) counts a failed check, and hold
                            keeps the release at its step.
                          enum:
                          - fail
                          - hold
                          type: string
                        query:
                          description: |-
                            A PromQL template that yields one number, for the Prometheus in spec.metricsServer. It replaces a built-in query of
                            the same name.
                          type: string
                        templateRef:
                          description: |-
                            The MetricTemplate that holds the query. It replaces query, and a built-in query of the same name. The template and
                            its Secret are read in each round.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. Defaults to the
                                Canary's.
                              type: string
                          required:
                          - name
                          type: object
                        templateVariables:
                          additionalProperties:
                            type: string
                          description: Values that the query can use as variables.
                          type: object
                        threshold:
                          description: 'A single bound: the minimum for request-success-rate,
                            else the maximum. thresholdRange overrides it.'
                          type: number
                        thresholdRange:
                          description: The values that pass, both bounds included.
                          properties:
                            max:
                              description: The highest value that passes. Left out,
                                there is no upper bound.
                              type: number
                            min:
                              description: The lowest value that passes. Left out,
                                there is no lower bound.
                              type: number
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .holdDeadline
                        message: has no hold to limit; set onNoData or onError to
                          hold, or remove it
                        rule: '!has(self.holdDeadline) || has(self.onNoData) && self.onNoData
                          == ''hold'' || has(self.onError) && self.onError == ''hold'''
                    maxItems: 1000
                    type: array
                  mirror:
                    description: |-
                      Send the canary copies of live requests, and drop its answers, before it serves any.
                      It has no effect while match is set.
                    type: boolean
                  mirrorWeight:
                    description: The percentage of requests that mirror copies. Defaults
                      to all.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  primaryReadyThreshold:
                    description: The percentage of the primary's pods that must be
                      available. Defaults to 100.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  series:
                    description: |-
                      The series that the built-in checks and comparisons read, whatever the provider. By default Serin finds them.
                      Prometheus may label the pods with namespace and pod, kubernetes_namespace and kubernetes_pod_name,
                      exported_namespace and exported_pod, or k8s_namespace_name and k8s_pod_name.
                    properties:
                      counter:
                        description: The counter of requests, such as shop_requests_total.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      histogram:
                        description: The histogram of durations, without _bucket.
                        maxLength: 200
                        pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                        type: string
                      milliseconds:
                        description: The histogram counts in milliseconds, and not
                          in seconds.
                        type: boolean
                      statusLabel:
                        description: The counter's label that tells failure from success.
                        maxLength: 100
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      success:
                        description: A regular expression for that label's whole value
                          in a request that went well. Defaults to HTTP's codes below
                          500.
                        maxLength: 200
                        type: string
                    required:
                    - counter
                    - statusLabel
                    type: object
                  sessionAffinity:
                    description: |-
                      Keep a client that has reached the canary there, by a cookie.
                      Only steps that split requests by weight set it, and it gets no request past a match. It has no effect where a
                      match tests the cookie header.
                    properties:
                      cookieName:
                        description: |-
                          The name of the cookie that keeps a client on the canary.
                          Its value is new in each release, and browsers are told to drop it once the canary has no weight.
                        minLength: 1
                        type: string
                      domain:
                        description: The cookies' Domain attribute.
                        type: string
                      httpOnly:
                        description: Hide the cookies from scripts.
                        type: boolean
                      maxAge:
                        default: 86400
                        description: The lifetime of the canary's cookie in seconds.
                          0 means the default too.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      partitioned:
                        description: Have browsers keep the cookies apart for each
                          top-level site.
                        type: boolean
                      path:
                        description: The cookies' Path attribute.
                        type: string
                      primaryCookieName:
                        description: The name of a second cookie, which keeps a client
                          on the primary for one interval, unless the weight is 100.
                        type: string
                      sameSite:
                        description: The cookies' SameSite attribute.
                        enum:
                        - Strict
                        - Lax
                        - None
                        type: string
                      secure:
                        description: Have browsers send the cookies over HTTPS only.
                        type: boolean
                    required:
                    - cookieName
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .primaryCookieName
                      message: is the same as cookieName; give the two cookies different
                        names
                      rule: '!has(self.primaryCookieName) || self.primaryCookieName
                        != self.cookieName'
                  stepWeight:
                    description: The percentage of traffic that each step adds to
                      the canary.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeightPromotion:
                    description: The percentage that each step returns to the primary
                      after a promotion. Defaults to all at once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  stepWeights:
                    description: The canary's percentage at each step, rising. It
                      takes the place of stepWeight and maxWeight.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    maxItems: 1000
                    type: array
                  steps:
                    description: The steps of a release, in order. They take the place
                      of iterations, the weights, match and mirror.
                    items:
                      description: |-
                        AnalysisStep holds some traffic on the canary for a while. One with no weight, match or mirror
                        keeps the traffic of the step before it.
                      properties:
                        approval:
                          description: Once the step has passed, stay on it until
                            a person promotes it. Checks go on meanwhile.
                          type: boolean
                        duration:
                          description: How long the step lasts. Defaults to the interval,
                            which is also how often it is checked.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        match:
                          description: Only requests that meet one of these conditions
                            can reach the canary.
                          items:
                            description: AnalysisMatch selects the requests that meet
                              all of its conditions.
                            properties:
                              headers:
                                additionalProperties:
                                  description: HeaderMatch compares a header's value
                                    in one of four ways.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The value is exactly this.
                                      type: string
                                    prefix:
                                      description: The value begins with this.
                                      type: string
                                    regex:
                                      description: The whole value matches this RE2
                                        expression.
                                      type: string
                                    suffix:
                                      description: The value ends with this.
                                      type: string
                                  type: object
                                description: Conditions on headers, by name.
                                type: object
                              queryParams:
                                additionalProperties:
                                  description: StringMatch compares a text in one
                                    of three ways. With none set, the text only has
                                    to be present.
                                  maxProperties: 1
                                  properties:
                                    exact:
                                      description: The text is exactly this.
                                      type: string
                                    prefix:
                                      description: The text begins with this.
                                      type: string
                                    regex:
                                      description: The whole text matches this RE2
                                        expression.
                                      type: string
                                  type: object
                                description: Conditions on query parameters, by name.
                                type: object
                              sourceLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the calling pod has. For
                                  Istio.
                                type: object
                            type: object
                          type: array
                        mirror:
                          description: |-
                            The percentage of requests that is copied to the canary, whose answers are dropped.
                            It cannot share a step with weight or match.
                          format: int32
                          maximum: 100
                          minimum: 1
                          type: integer
                        weight:
                          description: |-
                            The percentage of requests that the canary answers. With match, of the matching requests, and by default all of them.
                            It may fall from one step to the next, and 0 leaves the canary only the traffic that is sent to its own Service.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .mirror
                        message: cannot share a step with weight or match; give it
                          a step of its own
                        rule: '!has(self.mirror) || !has(self.weight) && !has(self.match)'
                    maxItems: 100
                    type: array
                  threshold:
                    description: How many failed rounds of checks roll the release
                      back. Defaults to 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  webhooks:
                    description: HTTP calls and Jobs that gate, test or report a release.
                      Up to ten of them can have a job.
                    items:
                      description: Webhook is an HTTP POST made at some point of a
                        release, or a Job that is run there.
                      properties:
                        deadline:
                          description: |-
                            How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
                            The time starts again after a pause or a suspension.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        disableTLS:
                          description: Do not verify the server's certificate. The
                            connection is still encrypted.
                          type: boolean
                        headersFrom:
                          description: |-
                            A Secret in this namespace, each key of which is sent as a header.
                            It is read for each call, so it can be rotated. While it is missing the hook fails, and if that is a pre-rollout or
                            rollout hook, no release starts.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                          required:
                          - name
                          type: object
                        job:
                          description: |-
                            A Job to run in place of a call. For pre-rollout, rollout and post-rollout hooks.
                            The other types are asked until they agree, so a test there would be repeated until it passed by chance.
                          properties:
                            cronJobRef:
                              description: |-
                                The CronJob whose template is run. It must be in this namespace, suspended, and labelled serin.dev/hook=true.
                                Serin sets restartPolicy to Never so that a failed pod stays, removes ttlSecondsAfterFinished, and limits
                                activeDeadlineSeconds to 30s beyond the hook's timeout. A change to the CronJob applies from the next run on.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - cronJobRef
                          type: object
                        metadata:
                          additionalProperties:
                            type: string
                          description: |-
                            Sent in the payload as it is, with no templating. A Job gets each key as a variable SERIN_METADATA_<KEY>, in
                            capitals and with _ for all but letters and digits.
                          type: object
                        muteAlert:
                          description: Send no alert when this gate is closed.
                          type: boolean
                        name:
                          description: The name that status, events and alerts show.
                            It is not sent.
                          type: string
                        retries:
                          description: |-
                            How many more attempts follow a network error, a timeout, a 429, or a 5xx other than 501. The pause doubles from 1s
                            to 30s, and Retry-After can lengthen it to 5m. For a job it is the backoffLimit, unless the template sets a limit.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        timeout:
                          description: How long each attempt may take. Defaults to
                            10s. For a job it covers all attempts, and defaults to
                            10m.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: is not a duration; write one such as 30s, 1.5m
                              or 1h
                            rule: self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                        type:
                          description: When the call is made. Defaults to rollout,
                            which is with each round of checks.
                          enum:
                          - ""
                          - confirm-rollout
                          - pre-rollout
                          - rollout
                          - confirm-traffic-increase
                          - confirm-promotion
                          - post-rollout
                          - rollback
                          - event
                          type: string
                        url:
                          description: The http or https URL to call. The controller's
                            HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .url
                        message: is missing; set url, or job to run a Job
                        rule: has(self.url) || has(self.job)
                    maxItems: 1000
                    type: array
                type: object
              healthConditions:
                description: Keep the conditions Ready, Reconciling and Stalled, which
                  make Flux and helm --wait wait for a release.
                type: boolean
              ingressRef:
                description: The Ingress that the nginx and skipper providers start
                  from.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use Ingress
                  rule: self.kind == 'Ingress'
              metricsServer:
                description: |-
                  The URL of the Prometheus that answers built-in metrics and inline queries.
                  Defaults to the controller's -metrics-server flag.
                type: string
              mode:
                description: |-
                  InPlace leaves the target serving, and holds each push until a canary beside it has passed.
                  Copy, the default, moves the app into a primary and uses the target as the canary. A StatefulSet is always released in place.
                enum:
                - Copy
                - InPlace
                type: string
              progressDeadlineSeconds:
                description: How many seconds a release waits for pods or for its
                  route before it is rolled back. Defaults to 600.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              provider:
                description: The mesh or gateway that shifts the traffic. Defaults
                  to the controller's -mesh-provider flag.
                enum:
                - ""
                - apisix
                - appmesh
                - appmesh:v1beta1
                - appmesh:v1beta2
                - consul
                - contour
                - gatewayapi:grpc
                - gatewayapi:v1
                - gatewayapi:v1beta1
                - gloo
                - istio
                - knative
                - kubernetes
                - kuma
                - linkerd
                - nginx
                - osm
                - skipper
                - smi:v1alpha1
                - smi:v1alpha2
                - smi:v1alpha3
                - traefik
                type: string
              revertOnDeletion:
                description: |-
                  When this Canary is deleted, give the target the stable revision, its size and the traffic. Defaults to true.
                  With false, the primary, the Services and the routes go with the Canary, and the target stays without pods.
                type: boolean
              routeRef:
                description: The ApisixRoute that the apisix provider starts from.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use ApisixRoute
                  rule: self.kind == 'ApisixRoute'
              service:
                description: The Services and the route in front of the workload.
                  Where the app has its own, this can be left out.
                properties:
                  apex:
                    description: Labels and annotations for the apex Service and the
                      routing objects.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  appProtocol:
                    description: The application protocol of the port. With tcp, Istio
                      routes connections and not requests.
                    type: string
                  backendTimeout:
                    description: How long one attempt may take. Gateway API only.
                    type: string
                  backends:
                    description: The App Mesh virtual services that the pods may call.
                    items:
                      type: string
                    type: array
                  canary:
                    description: Labels and annotations for the canary Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  consul:
                    description: Failover between datacenters, for the consul provider.
                    properties:
                      failover:
                        description: Where calls go when a datacenter has no ready
                          pod of the service.
                        properties:
                          datacenters:
                            description: The datacenters to try, in order. A caller's
                              own is skipped, so give every datacenter the same list.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                        type: object
                    type: object
                  corsPolicy:
                    description: Which cross-origin requests browsers may make.
                    properties:
                      allowCredentials:
                        description: Whether requests may carry credentials.
                        type: boolean
                      allowHeaders:
                        description: The request headers allowed.
                        items:
                          type: string
                        type: array
                      allowMethods:
                        description: The methods allowed.
                        items:
                          type: string
                        type: array
                      allowOrigin:
                        description: The origins allowed, as plain text. This is the
                          older form of allowOrigins.
                        items:
                          type: string
                        type: array
                      allowOrigins:
                        description: The origins allowed.
                        items:
                          description: StringMatch compares a text in one of three
                            ways. With none set, the text only has to be present.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        type: array
                      exposeHeaders:
                        description: The response headers that scripts may read.
                        items:
                          type: string
                        type: array
                      maxAge:
                        description: How long a browser may keep the answer to a preflight
                          request.
                        type: string
                    type: object
                  delegation:
                    description: Write an Istio VirtualService that another one delegates
                      to. It can have no hosts and no gateways.
                    type: boolean
                  gatewayRefs:
                    description: The Gateway API parents that the route attaches to.
                    items:
                      description: GatewayRef names a parent of a Gateway API route.
                      properties:
                        group:
                          default: gateway.networking.k8s.io
                          description: The parent's API group. The empty string is
                            the core group, for a Service in a mesh.
                          maxLength: 253
                          pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        kind:
                          default: Gateway
                          description: The parent's kind.
                          maxLength: 63
                          pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                          type: string
                        name:
                          description: The parent's name.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: The parent's namespace. Defaults to the Canary's.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        port:
                          description: Attach only to the listeners on this port.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        sectionName:
                          description: Attach only to the listener of this name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  gateways:
                    description: The Istio gateways that carry the route. Defaults
                      to mesh.
                    items:
                      type: string
                    type: array
                  headers:
                    description: Changes to the headers of requests and responses.
                    properties:
                      request:
                        description: Changes to a request, before it reaches the pods.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Headers that gain a value.
                            type: object
                          remove:
                            description: Headers that are dropped.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Headers whose values are replaced.
                            type: object
                        type: object
                      response:
                        description: Changes to a response, before it reaches the
                          client.
                        properties:
                          add:
                            additionalProperties:
                              type: string
                            description: Headers that gain a value.
                            type: object
                          remove:
                            description: Headers that are dropped.
                            items:
                              type: string
                            type: array
                          set:
                            additionalProperties:
                              type: string
                            description: Headers whose values are replaced.
                            type: object
                        type: object
                    type: object
                  headless:
                    description: Create the Services without a cluster IP.
                    type: boolean
                  hosts:
                    description: The host names that the route answers for.
                    items:
                      type: string
                    type: array
                  match:
                    description: The route takes the requests that meet any one of
                      these conditions. Defaults to all requests.
                    items:
                      description: RouteMatch selects the requests that meet all of
                        its conditions.
                      properties:
                        authority:
                          description: A condition on the host.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        gateways:
                          description: The Istio gateways at which this match applies.
                          items:
                            type: string
                          type: array
                        headers:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on headers, by name.
                          type: object
                        ignoreUriCase:
                          description: Compare the path without regard to case.
                          type: boolean
                        method:
                          description: A condition on the method.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        name:
                          description: A name for access logs.
                          type: string
                        port:
                          description: The port that the request is sent to.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        queryParams:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on query parameters, by name.
                          type: object
                        scheme:
                          description: A condition on the scheme.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        sourceLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the calling pod has.
                          type: object
                        sourceNamespace:
                          description: The namespace of the calling pod.
                          type: string
                        uri:
                          description: A condition on the path.
                          maxProperties: 1
                          properties:
                            exact:
                              description: The text is exactly this.
                              type: string
                            prefix:
                              description: The text begins with this.
                              type: string
                            regex:
                              description: The whole text matches this RE2 expression.
                              type: string
                          type: object
                        withoutHeaders:
                          additionalProperties:
                            description: StringMatch compares a text in one of three
                              ways. With none set, the text only has to be present.
                            maxProperties: 1
                            properties:
                              exact:
                                description: The text is exactly this.
                                type: string
                              prefix:
                                description: The text begins with this.
                                type: string
                              regex:
                                description: The whole text matches this RE2 expression.
                                type: string
                            type: object
                          description: Conditions on headers that must not hold, by
                            name.
                          type: object
                      type: object
                    type: array
                  meshName:
                    description: The name of the App Mesh mesh.
                    type: string
                  mirror:
                    description: Backends that always get a copy of each request.
                      Gateway API only.
                    items:
                      description: RequestMirror copies requests to a backend, whose
                        answers are dropped.
                      properties:
                        backendRef:
                          description: The backend that gets the copies.
                          properties:
                            group:
                              default: ""
                              description: The backend's API group. The empty string
                                is the core group.
                              maxLength: 253
                              pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            kind:
                              default: Service
                              description: The backend's kind.
                              maxLength: 63
                              pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                              type: string
                            name:
                              description: The backend's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: The backend's namespace. Defaults to the
                                Canary's.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            port:
                              description: The backend's port. A Service needs one.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .port
                            message: is missing; name the Service's port
                            reason: FieldValueRequired
                            rule: has(self.port) || size(self.group) > 0 || self.kind
                              != 'Service'
                      type: object
                    type: array
                  name:
                    description: |-
                      The name of the apex Service. The other two add -primary and -canary. Defaults to the target's name.
                      It can have up to 55 characters, which leaves room for -primary.
                    type: string
                  port:
                    description: The port that the Services listen on. Defaults to
                      the first TCP port of the app's own Service.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  portDiscovery:
                    description: Also expose the containers' other ports on the Services.
                    type: boolean
                  portName:
                    description: The name of that port. Defaults to http.
                    type: string
                  primary:
                    description: Labels and annotations for the primary Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  retries:
                    description: When and how often a failed request is sent again.
                    properties:
                      attempts:
                        description: How many times to retry. Left out, it is 0, which
                          turns Istio's retries off.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      perTryTimeout:
                        description: How long each attempt may take.
                        type: string
                      retryOn:
                        description: The failures to retry, separated by commas, such
                          as "gateway-error,connect-failure".
                        type: string
                    type: object
                  rewrite:
                    description: How a request's path and host change on the way to
                      the pods.
                    properties:
                      authority:
                        description: The new host.
                        type: string
                      type:
                        description: Gateway API only. With ReplacePrefixMatch, uri
                          replaces the matched prefix; otherwise the whole path.
                        type: string
                      uri:
                        description: The new path, or its new prefix.
                        type: string
                    type: object
                  splitByReplicas:
                    description: |-
                      With the kubernetes provider, approach each weight by the number of canary pods behind the apex
                      Service. In the mode Copy, the pod template needs the label serin.dev/service, set to that Service's name.
                    type: boolean
                  targetPort:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The container's port, by number or name. Left out
                      or 0, it is the same as port.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: is not a port; use 1 to 65535, or the name of a container's
                        port
                      rule: type(self) == string || self >= 0 && self <= 65535
                  timeout:
                    description: How long a request may take, retries included.
                    type: string
                  trafficDistribution:
                    description: Which endpoints the Services prefer.
                    enum:
                    - PreferClose
                    - PreferSameZone
                    - PreferSameNode
                    type: string
                  trafficPolicy:
                    description: The traffic policy of the Istio DestinationRules.
                    properties:
                      connectionPool:
                        description: Limits on connections and requests to the pods.
                        properties:
                          http:
                            description: The limits for HTTP.
                            properties:
                              h2UpgradePolicy:
                                description: Whether HTTP/1.1 connections are upgraded
                                  to HTTP/2.
                                enum:
                                - DEFAULT
                                - DO_NOT_UPGRADE
                                - UPGRADE
                                type: string
                              http1MaxPendingRequests:
                                description: The most requests that may wait for a
                                  connection.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              http2MaxRequests:
                                description: The most requests in flight.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              idleTimeout:
                                description: How long a connection without requests
                                  stays open.
                                type: string
                              maxRequestsPerConnection:
                                description: How many requests a connection carries
                                  before it is closed.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              maxRetries:
                                description: The most retries in flight.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                            type: object
                        type: object
                      loadBalancer:
                        description: How a pod is chosen for a request.
                        properties:
                          consistentHash:
                            description: Send requests that share a key to the same
                              pod. It excludes simple.
                            properties:
                              httpCookie:
                                description: Hash this cookie.
                                properties:
                                  name:
                                    description: The cookie's name.
                                    type: string
                                  path:
                                    description: The cookie's path.
                                    type: string
                                  ttl:
                                    description: The lifetime of the cookie that the
                                      proxy sets when a request has none.
                                    type: string
                                type: object
                              httpHeaderName:
                                description: Hash this header.
                                type: string
                              httpQueryParameterName:
                                description: Hash this query parameter.
                                type: string
                              minimumRingSize:
                                description: The fewest virtual nodes on the hash
                                  ring.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              useSourceIp:
                                description: Hash the client's address.
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - message: has several keys; keep one of httpHeaderName,
                                httpCookie, useSourceIp and httpQueryParameterName
                              rule: '(has(self.httpHeaderName) && size(self.httpHeaderName)
                                > 0 ? 1 : 0) + (has(self.httpCookie) ? 1 : 0) + (has(self.useSourceIp)
                                && self.useSourceIp ? 1 : 0) + (has(self.httpQueryParameterName)
                                && size(self.httpQueryParameterName) > 0 ? 1 : 0)
                                <= 1'
                          localityLbSetting:
                            description: How traffic spreads over regions and zones.
                            properties:
                              distribute:
                                description: Fixed shares between localities.
                                items:
                                  description: LocalityShares divides the traffic
                                    that starts in one locality.
                                  properties:
                                    from:
                                      description: The callers' locality.
                                      type: string
                                    to:
                                      additionalProperties:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      description: The percentage that each locality
                                        gets.
                                      type: object
                                  type: object
                                type: array
                              enabled:
                                description: Turns balancing by locality on or off,
                                  whatever the mesh's default.
                                type: boolean
                              failover:
                                description: Where a region's traffic goes when its
                                  own pods are unhealthy.
                                items:
                                  description: LocalityFailover gives a region its
                                    fallback.
                                  properties:
                                    from:
                                      description: The callers' region.
                                      type: string
                                    to:
                                      description: The region that takes over.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          simple:
                            description: A standard algorithm. It excludes consistentHash.
                            enum:
                            - ROUND_ROBIN
                            - LEAST_CONN
                            - RANDOM
                            - PASSTHROUGH
                            - LEAST_REQUEST
                            type: string
                          warmupDurationSecs:
                            description: For how long a new pod gets less than its
                              share.
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: has both simple and consistentHash; keep one
                          rule: '!has(self.simple) || !has(self.consistentHash)'
                      outlierDetection:
                        description: When a failing pod is taken out of the pool.
                        properties:
                          baseEjectionTime:
                            description: How long a first ejection lasts.
                            type: string
                          consecutive5xxErrors:
                            description: 5xx answers in a row that eject a pod. 0
                              turns the rule off.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveErrors:
                            description: Errors in a row that eject a pod. This is
                              the older form of consecutiveGatewayErrors.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveGatewayErrors:
                            description: 502, 503 and 504 answers in a row that eject
                              a pod. 0 turns the rule off.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          consecutiveLocalOriginFailures:
                            description: Connection failures in a row that eject a
                              pod. It needs splitExternalLocalOriginErrors.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          interval:
                            description: The time between sweeps.
                            type: string
                          maxEjectionPercent:
                            description: The largest percentage of pods that may be
                              ejected.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          minHealthPercent:
                            description: Ejection stops when a smaller percentage
                              of the pods is healthy.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          splitExternalLocalOriginErrors:
                            description: Count connection failures apart from the
                              errors that a pod answers with.
                            type: boolean
                        type: object
                      tls:
                        description: How connections to the pods are secured.
                        properties:
                          caCertificates:
                            description: The path of the certificates that the server's
                              is verified against.
                            type: string
                          clientCertificate:
                            description: The path of the client's certificate, for
                              MUTUAL.
                            type: string
                          mode:
                            description: The kind of TLS.
                            enum:
                            - DISABLE
                            - SIMPLE
                            - MUTUAL
                            - ISTIO_MUTUAL
                            type: string
                          privateKey:
                            description: The path of the client's key, for MUTUAL.
                            type: string
                          sni:
                            description: The server name to send in the handshake.
                            type: string
                          subjectAltNames:
                            description: The server's certificate must have one of
                              these names.
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                  unmanagedMetadata:
                    description: Keys on the three Services whose values belong to
                      someone else.
                    properties:
                      annotations:
                        description: Annotation keys, in full.
                        items:
                          type: string
                        type: array
                      labels:
                        description: Label keys, in full.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              skipAnalysis:
                description: Promote a new revision as soon as its pods are ready,
                  with no steps and no checks.
                type: boolean
              suspend:
                description: |-
                  Start no release, and freeze the one under way. The canary keeps its traffic, and no check or deadline runs, but an
                  abort still works. After a suspension that outlasts the progress deadline, the checks must pass again.
                type: boolean
              targetRef:
                description: |-
                  The workload to release: a Deployment, a StatefulSet, a DaemonSet or a Service in this namespace.
                  It cannot change once the workload is adopted.
                properties:
                  apiVersion:
                    description: The object's API group and version, such as apps/v1.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: is not a kind that fits here; use Deployment, StatefulSet,
                    DaemonSet or Service
                  rule: self.kind in ['Deployment', 'StatefulSet', 'DaemonSet', 'Service']
              upstreamRef:
                description: The Upstream whose settings the gloo provider copies.
                properties:
                  apiVersion:
                    description: The Upstream's API group and version.
                    type: string
                  kind:
                    description: Always Upstream.
                    enum:
                    - Upstream
                    type: string
                  name:
                    description: The Upstream's name.
                    type: string
                  namespace:
                    description: The Upstream's namespace.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - targetRef
            type: object
            x-kubernetes-validations:
            - fieldPath: .analysis.maxWeight
              message: is above 100, which no release can reach; use 100 or less
              rule: '!has(self.analysis) || !has(self.analysis.maxWeight) || self.analysis.maxWeight
                <= 100 || has(self.analysis.stepWeights) && size(self.analysis.stepWeights)
                > 0 || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.stepWeights
              message: has a weight of 0 or less; remove it
              rule: '!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.all(w,
                w > 0) || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.stepWeights
              message: has a weight below the one before it; list them in rising order
              rule: '!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.isSorted()
                || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider)
                && self.provider == ''kubernetes'' || has(self.analysis.iterations)
                && self.analysis.iterations > 0'
            - fieldPath: .analysis.metrics
              messageExpression: '''metrics[%d].thresholdRange.min is above max, so
                no value can pass; lower it, or raise max''.format([self.analysis.metrics.map(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])'
              rule: '!has(self.analysis) || !has(self.analysis.metrics) || !self.analysis.metrics.exists(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max) || has(self.skipAnalysis)
                && self.skipAnalysis'
            - fieldPath: .canaryAnalysis.maxWeight
              message: is above 100, which no release can reach; use 100 or less
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.maxWeight)
                || self.canaryAnalysis.maxWeight <= 100 || has(self.canaryAnalysis.stepWeights)
                && size(self.canaryAnalysis.stepWeights) > 0 || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.stepWeights
              message: has a weight of 0 or less; remove it
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights)
                || self.canaryAnalysis.stepWeights.all(w, w > 0) || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.stepWeights
              message: has a weight below the one before it; list them in rising order
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights)
                || self.canaryAnalysis.stepWeights.isSorted() || has(self.skipAnalysis)
                && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes'
                || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations
                > 0
            - fieldPath: .canaryAnalysis.metrics
              messageExpression: '''metrics[%d].thresholdRange.min is above max, so
                no value can pass; lower it, or raise max''.format([self.canaryAnalysis.metrics.map(m,
                has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max)
                && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])'
              rule: has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.metrics)
                || !self.canaryAnalysis.metrics.exists(m, has(m.thresholdRange) &&
                has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min
                > m.thresholdRange.max) || has(self.skipAnalysis) && self.skipAnalysis
            - fieldPath: .provider
              message: does not fit a Knative Service; set it to knative
              rule: '!(self.targetRef.kind == ''Service'' && has(self.targetRef.apiVersion)
                && self.targetRef.apiVersion == ''serving.knative.dev/v1'') || has(self.provider)
                && self.provider == ''knative'''
            - fieldPath: .targetRef
              message: is not a Knative Service; name a serving.knative.dev/v1 Service,
                or use another provider
              rule: '!has(self.provider) || self.provider != ''knative'' || self.targetRef.kind
                == ''Service'' && has(self.targetRef.apiVersion) && self.targetRef.apiVersion
                == ''serving.knative.dev/v1'''
            - fieldPath: .autoscalerRef
              message: cannot apply to a Knative Service, which scales itself; remove
                it
              rule: '!(self.targetRef.kind == ''Service'' && has(self.targetRef.apiVersion)
                && self.targetRef.apiVersion == ''serving.knative.dev/v1'') || !has(self.autoscalerRef)'
          status:
            description: Where the release stands. Only the controller writes it.
            properties:
              acceptedSpec:
                description: |-
                  The provider, references and service of the last spec that was accepted.
                  While a later spec is refused, routes are kept and rolled back with these.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              autoscalers:
                description: The users' own bounds of the autoscalers whose minimum
                  Serin may have raised.
                items:
                  description: AutoscalerBounds are the bounds of a HorizontalPodAutoscaler,
                    as its owner set them.
                  properties:
                    maxReplicas:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    minReplicas:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    name:
                      type: string
                  required:
                  - maxReplicas
                  - minReplicas
                  - name
                  type: object
                type: array
              canaryWeight:
                description: |-
                  The percentage of traffic that goes to the canary. It stays 0 in an A/B test.
                  With service.splitByReplicas it is the share that the ready pods really give.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              clearance:
                description: What the pending revision has been granted so far.
                properties:
                  commands:
                    description: The commands that were obeyed, oldest first.
                    items:
                      description: CommandRecord is a CanaryCommand that was obeyed.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    type: array
                  opened:
                    description: The gates that have opened.
                    items:
                      description: GateKind is the type of a webhook, or one of the
                        gates that only a person opens.
                      type: string
                    type: array
                  override:
                    description: The CanaryOverride that exempts the revision from
                      the policies' freezes and windows.
                    properties:
                      action:
                        type: string
                      by:
                        description: Who the command said that it came from.
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      step:
                        description: The step that the release was on.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      time:
                        format: date-time
                        type: string
                    required:
                    - action
                    - name
                    - time
                    type: object
                  paused:
                    description: A person paused an earlier release of the same change,
                      so this one starts paused.
                    type: boolean
                  retriedBy:
                    description: The CanaryCommand that lifted a rejection of the
                      revision, here or in another datacenter.
                    type: string
                  revision:
                    type: string
                  waived:
                    description: A person has waived all steps, checks and gates.
                    type: boolean
                required:
                - revision
                type: object
              comparison:
                description: |-
                  What the comparisons with the primary have found. It stays until the next release begins. Editing a comparison
                  starts its evidence again, unless only warmUp or falseAlarmPercent changed.
                properties:
                  lookedAt:
                    description: When the two sides were last counted, or else when
                      the canary got its first traffic.
                    format: date-time
                    type: string
                  pods:
                    description: |-
                      The most ready pods that the canary has had. More than these begin a warm-up.
                      It is 0 while the sides cannot be compared.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  release:
                    description: The number of the release.
                    format: int64
                    type: integer
                  results:
                    description: 'One for each comparison: errorRate, latency, cpu,
                      memory, then the custom ones.'
                    items:
                      description: ComparisonResult is one comparison's findings so
                        far.
                      properties:
                        atLeast:
                          description: 'With the verdict Worse: the canary''s share
                            is at least this many times the primary''s.'
                          type: number
                        canary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        endpoint:
                          description: 'With the verdict Worse: the endpoint at which
                            the canary is worse, if it is not in all.'
                          type: string
                        evidence:
                          description: The evidence against the canary, as a percentage
                            of what rolls it back.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        memory:
                          description: What the next look builds on.
                          properties:
                            bucket:
                              description: 'For latency: slowerThan as the histogram''s
                                le label spells it.'
                              type: string
                            bursts:
                              description: How bursty the primary has been.
                              properties:
                                recent:
                                  description: The latest of them.
                                  items:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  type: array
                                shapes:
                                  description: Their log-likelihood under each of
                                    a fixed list of degrees of burstiness.
                                  items:
                                    type: number
                                  type: array
                                windows:
                                  description: How many windows have been seen.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            cursor:
                              description: Where each side's next window begins.
                              properties:
                                canary:
                                  format: date-time
                                  type: string
                                fresh:
                                  description: |-
                                    The times are those of a start or a warm-up's end, and not of scrapes. The canary's next
                                    scrape may then hold earlier requests, even an earlier revision's.
                                  type: boolean
                                primary:
                                  format: date-time
                                  type: string
                              required:
                              - canary
                              - primary
                              type: object
                            excesses:
                              description: 'For cpu and memory: how many of the latest
                                windows in a row were beyond the tolerance.'
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            late:
                              description: The same for the ratios above the tolerated
                                one, if a regression began at some later window.
                              items:
                                type: number
                              type: array
                            ratios:
                              description: The log-likelihood of the counts so far,
                                under each of a fixed list of ratios between the sides.
                              items:
                                type: number
                              type: array
                            settings:
                              description: A digest of the settings that the rest
                                holds for. Under other settings the test begins again.
                              type: string
                            suspected:
                              description: How many endpoints have been given one.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            suspects:
                              description: 'For errorRate: the few endpoints that
                                have a test of their own.'
                              items:
                                description: SuspectEndpoint is the state of one endpoint's
                                  test.
                                properties:
                                  canary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  name:
                                    type: string
                                  number:
                                    description: Counts the suspects from 1. Later
                                      ones get a smaller part of the chance of a false
                                      alarm.
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  primary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  ratios:
                                    items:
                                      type: number
                                    type: array
                                required:
                                - canary
                                - name
                                - number
                                - primary
                                type: object
                              type: array
                            windows:
                              description: How many windows have been counted.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          required:
                          - cursor
                          - settings
                          type: object
                        message:
                          description: 'The findings in words: "canary fails 0.71%
                            of requests, primary 0.10%: at least 3.2 times worse".'
                          type: string
                        name:
                          description: errorRate, latency, cpu, memory, or the name
                            of a custom comparison.
                          type: string
                        points:
                          description: The counts over time, oldest first, for charts.
                            Beyond 20, neighbours are merged.
                          items:
                            description: ComparisonPoint is what was counted since
                              the point before it.
                            properties:
                              canary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              evidence:
                                description: The evidence at that time, as a percentage
                                  of what rolls the canary back.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              primary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              time:
                                format: date-time
                                type: string
                            required:
                            - canary
                            - primary
                            - time
                            type: object
                          type: array
                        primary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        slowerThan:
                          description: 'For latency: a request is bad if it takes
                            longer than this many milliseconds.'
                          type: number
                        unseenPercent:
                          description: 'With the verdict Undecided: a share of up
                            to about this percentage could have gone unseen.'
                          type: number
                        usage:
                          description: 'For cpu and memory: what was last measured.'
                          properties:
                            canary:
                              type: number
                            primary:
                              type: number
                            tolerated:
                              description: The most that the canary may use, at its
                                share of the load.
                              type: number
                          required:
                          - canary
                          - primary
                          type: object
                        verdict:
                          description: ComparisonVerdict is where one comparison stands.
                          type: string
                      required:
                      - canary
                      - memory
                      - message
                      - name
                      - primary
                      - verdict
                      type: object
                    type: array
                  warmAt:
                    description: When the latest warm-up ends.
                    format: date-time
                    type: string
                required:
                - lookedAt
                - release
                type: object
              conditions:
                description: |-
                  Promoted has the phase as its reason. Accepted is false if the spec is refused, and otherwise its message holds
                  any warnings. ResolvedRefs is false while something that the Canary needs is missing. The others are there only
                  while they have something to say, or with spec.healthConditions.
                items:
                  description: Condition has Flagger's shape, which differs from metav1.Condition
                    by lastUpdateTime.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: When the status or the reason last changed.
                      format: date-time
                      type: string
                    message:
                      default: ""
                      description: Empty when there is nothing to add. It is never
                        left out, as Argo CD's health check fails without it.
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      description: ConditionType names an aspect of a Canary's state.
                      type: string
                  required:
                  - reason
                  - status
                  - type
                  type: object
                type: array
              datacenters:
                description: The datacenters that release this service, by name. Only
                  the consul provider has any.
                items:
                  description: DatacenterStatus is what one datacenter's Canary last
                    told the others.
                  properties:
                    canaryWeight:
                      description: The percentage of its callers' requests that its
                        canary gets.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    failingOver:
                      description: Its primary has no ready pod, and its callers are
                        sent to other datacenters.
                      type: boolean
                    images:
                      description: The images of its stable revision.
                      items:
                        type: string
                      type: array
                    local:
                      description: This is the datacenter of the Canary at hand.
                      type: boolean
                    message:
                      description: One sentence on what its Canary is doing or waiting
                        for.
                      type: string
                    name:
                      type: string
                    phase:
                      type: string
                    turn:
                      description: DatacenterTurn is where a datacenter stands in
                        the queue for releasing a service.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              failedChecks:
                description: Rounds of checks that failed in this release.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              failure:
                description: What is known of the latest release that was rolled back,
                  or that the watch undid.
                properties:
                  crash:
                    description: What the canary's pods crashed of last, if they did.
                    type: string
                  keptUntil:
                    description: Until when one of them is kept, without traffic.
                      It is unset once that has been scaled down.
                    format: date-time
                    type: string
                  podSelector:
                    description: The label selector of the canary's pods.
                    type: string
                  queries:
                    description: |-
                      The queries of the built-in checks that did not pass.
                      A MetricTemplate's query is left out, because it may belong to another namespace.
                    items:
                      description: CheckQuery is the PromQL of one check.
                      properties:
                        check:
                          type: string
                        query:
                          type: string
                      required:
                      - check
                      - query
                      type: object
                    type: array
                  release:
                    description: The number of the release.
                    format: int64
                    type: integer
                  requests:
                    description: The requests that the canary served in this release,
                      as far as Prometheus had them.
                    properties:
                      bad:
                        description: How many of them failed, or were slow.
                        format: int64
                        type: integer
                      total:
                        format: int64
                        type: integer
                      worst:
                        description: The commonest failures, up to five.
                        items:
                          description: FailureKind counts the failed requests with
                            one code at one endpoint.
                          properties:
                            code:
                              type: string
                            endpoint:
                              type: string
                            requests:
                              format: int64
                              type: integer
                          required:
                          - requests
                          type: object
                        type: array
                    required:
                    - bad
                    - total
                    type: object
                  step:
                    description: The step that it had reached, from 1; 0 before the
                      first.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  steps:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  traffic:
                    description: The traffic of that step.
                    properties:
                      match:
                        description: Only requests that meet one of these conditions
                          can reach the canary.
                        x-kubernetes-preserve-unknown-fields: true
                      mirror:
                        description: The percentage of requests that is copied to
                          the canary, whose answers are dropped.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      weight:
                        description: The percentage of requests that the canary answers;
                          with match, of the matching requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                required:
                - release
                type: object
              formerRoutes:
                description: Routes of an earlier provider or service name, which
                  are kept until the present one is in effect.
                items:
                  description: FormerRoute is a route that the spec no longer asks
                    for.
                  properties:
                    replacedAt:
                      description: When its successor was seen in effect. It is removed
                        one drain delay later.
                      format: date-time
                      type: string
                    spec:
                      description: The accepted spec that it was made from.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - spec
                  type: object
                type: array
              gate:
                description: The webhook or the person that the Canary is waiting
                  for.
                properties:
                  deadline:
                    description: When the revision is rolled back if the gate stays
                      closed.
                    format: date-time
                    type: string
                  hook:
                    description: The name of the webhook that keeps it closed, if
                      one does.
                    type: string
                  kind:
                    description: GateKind is the type of a webhook, or one of the
                      gates that only a person opens.
                    type: string
                  revision:
                    description: The revision that is held.
                    type: string
                  since:
                    description: When the gate was first found closed.
                    format: date-time
                    type: string
                required:
                - kind
                - revision
                - since
                type: object
              group:
                description: The Canary's part in its CanaryGroup's release, while
                  it has one.
                properties:
                  decided:
                    additionalProperties:
                      format: int64
                      type: integer
                    description: The number of each other member's last decided release
                      at that time. A later one that fails takes this member with
                      it.
                    type: object
                  joinedAt:
                    description: When that was first seen.
                    format: date-time
                    type: string
                  name:
                    description: The name of the CanaryGroup.
                    type: string
                  passed:
                    description: Nothing but the group keeps it from its promotion.
                    type: boolean
                  ready:
                    description: Nothing but the group keeps this member from its
                      next step.
                    type: boolean
                  revision:
                    description: The revision that this member has to release.
                    type: string
                required:
                - joinedAt
                - name
                - revision
                type: object
              history:
                description: The last ten releases, newest first.
                items:
                  description: ReleaseRecord is a release that has been decided.
                  properties:
                    commands:
                      description: The latest commands that were obeyed, oldest first.
                      items:
                        description: CommandRecord is a CanaryCommand that was obeyed.
                        properties:
                          action:
                            type: string
                          by:
                            description: Who the command said that it came from.
                            type: string
                          name:
                            type: string
                          reason:
                            type: string
                          step:
                            description: The step that the release was on.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          time:
                            format: date-time
                            type: string
                        required:
                        - action
                        - name
                        - time
                        type: object
                      type: array
                    endedAt:
                      format: date-time
                      type: string
                    failedMember:
                      description: The member of that group whose failure rolled it
                        back.
                      type: string
                    group:
                      description: The CanaryGroup whose release it was part of.
                      type: string
                    message:
                      type: string
                    number:
                      format: int64
                      type: integer
                    outcome:
                      description: Outcome is how a release ended.
                      type: string
                    override:
                      description: The CanaryOverride that exempted the release from
                        the policies' freezes and windows.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    reason:
                      description: The cause in one word, for scripts.
                      type: string
                    revision:
                      description: Revision names an immutable snapshot of a pod template
                        and its configuration.
                      properties:
                        id:
                          type: string
                        images:
                          items:
                            type: string
                          type: array
                        inherited:
                          description: The revision was found running in a primary
                            that Serin did not create.
                          type: boolean
                        renewed:
                          additionalProperties:
                            type: string
                          description: For each Secret that was renewed since, the
                            copy that the primary reads in place of the snapshot's.
                          type: object
                        surge:
                          description: The revision came back by an undo, in which
                            no canary stands in. The primary then starts new pods
                            before it stops old ones.
                          type: boolean
                      required:
                      - id
                      type: object
                    stable:
                      description: The revision that was stable when the release began.
                      type: string
                    stableImages:
                      description: The images of that revision.
                      items:
                        type: string
                      type: array
                    startedAt:
                      format: date-time
                      type: string
                    startedBy:
                      type: string
                  required:
                  - endedAt
                  - number
                  - outcome
                  - reason
                  - revision
                  - startedAt
                  type: object
                type: array
              hold:
                description: The policy or the group that keeps a revision from going
                  further.
                properties:
                  message:
                    description: Why, in words.
                    type: string
                  reason:
                    description: HoldReason says what holds a revision.
                    type: string
                  until:
                    description: When it ends by itself, if it does.
                    format: date-time
                    type: string
                required:
                - message
                - reason
                type: object
              iterations:
                description: Rounds begun in an A/B or blue/green release.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              jobs:
                description: The Jobs that hooks are running, and those whose result
                  still counts.
                items:
                  description: JobRun is one run of a hook's Job, for as long as a
                    release depends on it.
                  properties:
                    deadline:
                      description: When the hook fails if the Job has not finished.
                      format: date-time
                      type: string
                    digest:
                      description: A digest of the hook's type, name, CronJob and
                        metadata. An edit of any of them ends the run.
                      type: string
                    failure:
                      description: Why the hook failed, if it has.
                      type: string
                    hook:
                      description: The hook's name.
                      type: string
                    name:
                      description: The Job's name.
                      type: string
                    passed:
                      type: boolean
                    release:
                      description: The number of the release.
                      format: int64
                      type: integer
                    round:
                      description: The round of that release.
                      type: string
                  required:
                  - deadline
                  - digest
                  - hook
                  - name
                  - release
                  type: object
                type: array
              lastAppliedSpec:
                description: The revision last taken up.
                type: string
              lastCommand:
                description: The answer to the latest CanaryCommand, which keeps it
                  from being obeyed twice.
                properties:
                  message:
                    type: string
                  obeyed:
                    type: boolean
                  uid:
                    description: |-
                      UID is a type that holds unique ID values, including UUIDs.  Because we
                      don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                      intent and helps make sure that UIDs and names do not get conflated.
                    type: string
                required:
                - message
                - obeyed
                - uid
                type: object
              lastPromotedSpec:
                description: The revision last promoted.
                type: string
              lastTransitionTime:
                description: When this status last changed.
                format: date-time
                type: string
              measurements:
                description: The latest round of checks. Of more than 50, those that
                  passed are left out first.
                items:
                  description: Measurement is one check's latest result.
                  properties:
                    max:
                      type: number
                    message:
                      description: What was found, as a clause that can follow the
                        metric's name.
                      type: string
                    min:
                      type: number
                    name:
                      description: The metric's name in the analysis.
                      type: string
                    outcome:
                      description: |-
                        Pass, Fail, NoData or Error. A round with any Fail counts as one failed check, and the metric's
                        onNoData and onError decide the last two.
                      type: string
                    primaryValue:
                      description: |-
                        The primary's value, where the check failed and the primary breaks the same bound.
                        It is measured only under analysis.comparison.
                      type: number
                    reason:
                      description: Why the check did not pass, in one word.
                      type: string
                    time:
                      format: date-time
                      type: string
                    unit:
                      description: 'The unit of the value and its bounds, where it
                        is known: "%" or "ms".'
                      type: string
                    value:
                      description: Unset unless the provider gave a number.
                      type: number
                  required:
                  - name
                  - outcome
                  - time
                  type: object
                type: array
              message:
                description: One sentence on what the Canary is doing or waiting for.
                type: string
              observedGeneration:
                description: The generation of the spec that this status answers.
                format: int64
                type: integer
              partition:
                description: Which of a StatefulSet's pods are the canary. While it
                  is unset, all are the primary's.
                properties:
                  grownAt:
                    description: When a pod last changed sides. Older samples under
                      its name are the stable revision's.
                    format: date-time
                    type: string
                  ordinals:
                    description: The ordinals of its pods, by which the checks tell
                      the sides apart.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    type: array
                  revision:
                    type: string
                  stableOrdinals:
                    description: The ordinals of the stable pods.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    type: array
                required:
                - revision
                type: object
              pending:
                description: The revision whose release cannot start yet, in phase
                  Waiting.
                properties:
                  id:
                    type: string
                  images:
                    items:
                      type: string
                    type: array
                  inherited:
                    description: The revision was found running in a primary that
                      Serin did not create.
                    type: boolean
                  renewed:
                    additionalProperties:
                      type: string
                    description: For each Secret that was renewed since, the copy
                      that the primary reads in place of the snapshot's.
                    type: object
                  surge:
                    description: The revision came back by an undo, in which no canary
                      stands in. The primary then starts new pods before it stops
                      old ones.
                    type: boolean
                required:
                - id
                type: object
              phase:
                default: ""
                description: Empty until the adoption begins. It is never left out,
                  as Argo CD's health check fails without it.
                enum:
                - ""
                - Initializing
                - Initialized
                - Waiting
                - Progressing
                - WaitingPromotion
                - Promoting
                - Finalising
                - Succeeded
                - Failed
                - Terminating
                - Terminated
                type: string
              policy:
                description: What the CanaryPolicies that select this Canary add to
                  its spec. A release keeps those that it began with.
                properties:
                  origins:
                    description: Which policy each field in force came from, unless
                      it is the Canary's own.
                    items:
                      description: Origin says where a field of the spec in force
                        came from.
                      properties:
                        field:
                          description: Its path, such as spec.analysis.interval.
                          type: string
                        policy:
                          description: The name of the CanaryPolicy.
                          type: string
                        required:
                          description: The Canary cannot change it.
                          type: boolean
                      required:
                      - field
                      - policy
                      type: object
                    type: array
                  terms:
                    description: The policies that add anything to a spec, the one
                      whose defaults prevail first.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              previousSessionAffinityCookie:
                description: The canary's former cookie, which browsers are told to
                  drop.
                type: string
              primaryReplicas:
                description: The primary's size, so that a deleted primary returns
                  as large as it was.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              primarySessionAffinityCookie:
                description: The cookie that keeps a client on the primary.
                type: string
              readySince:
                description: Since when a side that is about to get its first traffic
                  has had its pods ready.
                format: date-time
                type: string
              rejected:
                description: The revision that was last rolled back. It is not released
                  again until someone retries it.
                type: string
              release:
                description: The release under way.
                properties:
                  candidate:
                    description: Revision names an immutable snapshot of a pod template
                      and its configuration.
                    properties:
                      id:
                        type: string
                      images:
                        items:
                          type: string
                        type: array
                      inherited:
                        description: The revision was found running in a primary that
                          Serin did not create.
                        type: boolean
                      renewed:
                        additionalProperties:
                          type: string
                        description: For each Secret that was renewed since, the copy
                          that the primary reads in place of the snapshot's.
                        type: object
                      surge:
                        description: The revision came back by an undo, in which no
                          canary stands in. The primary then starts new pods before
                          it stops old ones.
                        type: boolean
                    required:
                    - id
                    type: object
                  checkedAt:
                    description: When the checks last answered.
                    format: date-time
                    type: string
                  commands:
                    description: The latest commands that were obeyed, oldest first.
                    items:
                      description: CommandRecord is a CanaryCommand that was obeyed.
                      properties:
                        action:
                          type: string
                        by:
                          description: Who the command said that it came from.
                          type: string
                        name:
                          type: string
                        reason:
                          type: string
                        step:
                          description: The step that the release was on.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        time:
                          format: date-time
                          type: string
                      required:
                      - action
                      - name
                      - time
                      type: object
                    type: array
                  crashes:
                    description: The restarts and evictions of both sides' pods since
                      the candidate was first judged.
                    properties:
                      canary:
                        description: CrashTally counts one side's crashes.
                        properties:
                          count:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          latest:
                            description: The time of the latest crash that is counted.
                            format: date-time
                            type: string
                          podRounds:
                            description: The side's pods, added up over the rounds.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          what:
                            description: Its container and reason.
                            type: string
                        type: object
                      primary:
                        description: CrashTally counts one side's crashes.
                        properties:
                          count:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          latest:
                            description: The time of the latest crash that is counted.
                            format: date-time
                            type: string
                          podRounds:
                            description: The side's pods, added up over the rounds.
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          what:
                            description: Its container and reason.
                            type: string
                        type: object
                      strikes:
                        description: The rounds in which the canary crashed, and had
                          done so more often than the primary.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  damage:
                    description: What the latest round or look that found failures
                      has seen.
                    properties:
                      queries:
                        description: |-
                          The queries of the built-in checks that did not pass.
                          A MetricTemplate's query is left out, because it may belong to another namespace.
                        items:
                          description: CheckQuery is the PromQL of one check.
                          properties:
                            check:
                              type: string
                            query:
                              type: string
                          required:
                          - check
                          - query
                          type: object
                        type: array
                      requests:
                        description: The requests that the canary served in this release,
                          as far as Prometheus had them.
                        properties:
                          bad:
                            description: How many of them failed, or were slow.
                            format: int64
                            type: integer
                          total:
                            format: int64
                            type: integer
                          worst:
                            description: The commonest failures, up to five.
                            items:
                              description: FailureKind counts the failed requests
                                with one code at one endpoint.
                              properties:
                                code:
                                  type: string
                                endpoint:
                                  type: string
                                requests:
                                  format: int64
                                  type: integer
                              required:
                              - requests
                              type: object
                            type: array
                        required:
                        - bad
                        - total
                        type: object
                    type: object
                  dueAt:
                    description: When the next round of checks is due. Rounds go on
                      whatever a step is waiting for.
                    format: date-time
                    type: string
                  endsAt:
                    description: When the current step has had its time. Unset until
                      its pods and its route are in place.
                    format: date-time
                    type: string
                  heldSince:
                    description: Since when checks without an answer have held the
                      release.
                    format: date-time
                    type: string
                  judgedSince:
                    description: When the candidate was first put to the test. Older
                      data is of another revision.
                    format: date-time
                    type: string
                  number:
                    description: Counts this Canary's releases from 1.
                    format: int64
                    type: integer
                  opened:
                    description: The gates behind the current step that have opened.
                    items:
                      description: GateKind is the type of a webhook, or one of the
                        gates that only a person opens.
                      type: string
                    type: array
                  outcome:
                    description: Set once the release is decided. Traffic and pods
                      are then wound down.
                    type: string
                  override:
                    description: The CanaryOverride that exempts this release from
                      the policies' freezes and windows.
                    properties:
                      action:
                        type: string
                      by:
                        description: Who the command said that it came from.
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      step:
                        description: The step that the release was on.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      time:
                        format: date-time
                        type: string
                    required:
                    - action
                    - name
                    - time
                    type: object
                  passing:
                    description: The latest round of checks passed.
                    type: boolean
                  paused:
                    description: A person has stopped the release from going further.
                      Checks go on.
                    type: boolean
                  preRolloutFailure:
                    description: Why the pre-rollout hooks last failed, until they
                      pass.
                    type: string
                  promotion:
                    description: How far the candidate has got into the primary.
                    type: string
                  recoveries:
                    description: How many times in a row the primary has done so at
                      once.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  served:
                    description: The current step has had its time and passed. Only
                      gates can hold it now.
                    type: boolean
                  size:
                    description: The sizes that shares of traffic are measured against.
                    properties:
                      canary:
                        description: The canary's size before any share of traffic
                          asks for more.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      peak:
                        description: The most pods that the canary's traffic has needed.
                          None of them go before the end.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      primary:
                        description: The primary's size when the release began, or
                          in place its largest since. This many pods carry 100%.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      primaryReady:
                        description: How many pods were ready when it began.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      requested:
                        description: The replicas that the user set on the target,
                          which the primary takes over with the promotion.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    required:
                    - canary
                    - primary
                    type: object
                  startedAt:
                    format: date-time
                    type: string
                  startedBy:
                    description: The CanaryCommand that started this release, if one
                      did.
                    type: string
                  step:
                    description: The current step, from 1; 0 before the first.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  steps:
                    description: How many steps there are.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  undo:
                    description: Set if the candidate is an earlier stable revision,
                      which goes straight into the primary.
                    properties:
                      cause:
                        description: What the watch after the promotion found. It
                          is empty if a person asked for the undo.
                        type: string
                      from:
                        description: The target's revision when the undo began. It
                          counts as rejected afterwards.
                        type: string
                    type: object
                  unsteadySince:
                    description: When the canary first lost pods since it last had
                      them all for a round of checks.
                    format: date-time
                    type: string
                  waived:
                    description: A person has waived the remaining steps, checks and
                      gates.
                    type: boolean
                  wanted:
                    description: The traffic that the current step asks for. The route
                      differs while pods are missing.
                    properties:
                      match:
                        description: Only requests that meet one of these conditions
                          can reach the canary.
                        x-kubernetes-preserve-unknown-fields: true
                      mirror:
                        description: The percentage of requests that is copied to
                          the canary, whose answers are dropped.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      weight:
                        description: The percentage of requests that the canary answers;
                          with match, of the matching requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                    type: object
                  withdrawnSince:
                    description: Since when the canary's traffic is withdrawn, to
                      see whether a primary that fails too recovers without it.
                    format: date-time
                    type: string
                required:
                - candidate
                - number
                - size
                - startedAt
                type: object
              renewals:
                description: Secrets that a machine has renewed, and that the primary
                  does not read yet.
                items:
                  description: Renewal is a version of a Secret on its way to the
                    primary.
                  properties:
                    copy:
                      description: The copy that holds this version.
                      type: string
                    secret:
                      description: The Secret, as in "secret/web-tls".
                      type: string
                    seenAt:
                      description: When this version was first seen.
                      format: date-time
                      type: string
                    since:
                      description: Since when the primary has been behind, by this
                        version or an earlier one.
                      format: date-time
                      type: string
                    withheld:
                      description: This version was pushed together with a revision,
                        or failed a release of its own. Only a promotion takes it
                        to the primary.
                      type: boolean
                  required:
                  - copy
                  - secret
                  - seenAt
                  - since
                  type: object
                type: array
              route:
                description: What the route is to do. Unset until Serin has taken
                  the route over.
                properties:
                  apexOnTarget:
                    description: |-
                      The apex Service still leads to the target, or does so again. It changes only while
                      the route bypasses it: a Service whose ports change has no endpoints for a moment.
                    type: boolean
                  handedBack:
                    description: The Canary is being deleted, and the route leads
                      to the target again.
                    type: boolean
                  match:
                    description: Only requests that meet one of these conditions can
                      reach the canary.
                    x-kubernetes-preserve-unknown-fields: true
                  mirror:
                    description: The percentage of requests that is copied to the
                      canary, whose answers are dropped.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  since:
                    description: When the route was seen to be in effect. Steps and
                      drains are timed from here.
                    format: date-time
                    type: string
                  weight:
                    description: The percentage of requests that the canary answers;
                      with match, of the matching requests.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              series:
                description: |-
                  The series that the latest release's built-in checks and comparisons read. Each side has its own choice, so a
                  release may change the app's metrics library.
                properties:
                  canary:
                    description: SeriesChoice is what was found of one side in Prometheus.
                      While it is empty, the provider's usual series are read.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                  observedGeneration:
                    description: The generation of the spec that they were chosen
                      for.
                    format: int64
                    type: integer
                  primary:
                    description: SeriesChoice is what was found of one side in Prometheus.
                      While it is empty, the provider's usual series are read.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                type: object
              sessionAffinityCookie:
                description: The cookie that keeps a client on the canary. It is kept
                  here so that a restart of the controller moves nobody.
                type: string
              stable:
                description: |-
                  The revision that the primary returns to, whatever happens. Each revision is stored in a ControllerRevision, with
                  immutable copies of its configuration. These stay while it is among the last ten releases, or a workload reads
                  them.
                properties:
                  id:
                    type: string
                  images:
                    items:
                      type: string
                    type: array
                  inherited:
                    description: The revision was found running in a primary that
                      Serin did not create.
                    type: boolean
                  renewed:
                    additionalProperties:
                      type: string
                    description: For each Secret that was renewed since, the copy
                      that the primary reads in place of the snapshot's.
                    type: object
                  surge:
                    description: The revision came back by an undo, in which no canary
                      stands in. The primary then starts new pods before it stops
                      old ones.
                    type: boolean
                required:
                - id
                type: object
              stablePort:
                description: Where the stable revision listens, while that is not
                  the target port that the spec names.
                properties:
                  revision:
                    type: string
                  targetPort:
                    anyOf:
                    - type: integer
                    - type: string
                    x-kubernetes-int-or-string: true
                required:
                - revision
                - targetPort
                type: object
              stalePods:
                description: |-
                  The target has pods that may have read another configuration than its present one.
                  A release replaces them before it judges.
                type: boolean
              steps:
                description: |-
                  The steps that the latest release took, whatever the spec says by now. Once it has ended, those
                  that it did not reach follow. There are at most 100, and the earliest are left out first.
                items:
                  description: StepRecord is a step of a release, as it was planned
                    at the time.
                  properties:
                    approval:
                      description: A person has to promote it.
                      type: boolean
                    matched:
                      description: The weight is of the requests that meet a match.
                      type: boolean
                    mirror:
                      description: The percentage of requests that is copied to the
                        canary.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    notReached:
                      description: The release ended before this step.
                      type: boolean
                    number:
                      description: Its place in the plan, from 1. After an edit of
                        the plan, a number can be skipped or come again.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    seconds:
                      description: The least time that the step takes.
                      format: int64
                      type: integer
                    weight:
                      description: The percentage of requests that the canary answers.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - number
                  type: object
                type: array
              target:
                description: What the target asks for, as last seen.
                properties:
                  configs:
                    additionalProperties:
                      type: string
                    description: Checksums of the target's ConfigMaps and Secrets.
                    type: object
                  pushedAt:
                    description: When somebody pushed the revision, until it has traffic
                      or a verdict.
                    format: date-time
                    type: string
                  revision:
                    description: The ID of the target's revision.
                    type: string
                  template:
                    description: A digest of the target's template alone.
                    type: string
                required:
                - revision
                - template
                type: object
              trackedConfigs:
                additionalProperties:
                  type: string
                description: |-
                  Checksums of the ConfigMaps and Secrets of the revision last taken up.
                  A Secret's is salted with its UID, so that those who may read the Canary cannot use it to test guesses.
                type: object
              trail:
                description: The last 30 rounds of checks of the latest release, oldest
                  first.
                items:
                  description: TrailPoint is a past round of checks.
                  properties:
                    step:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    time:
                      format: date-time
                      type: string
                    values:
                      additionalProperties:
                        type: number
                      description: The checks that gave a number, by name.
                      type: object
                    weight:
                      description: The canary's weight at the time.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - step
                  - time
                  type: object
                type: array
              unreported:
                description: The numbers of ended releases whose post-rollout hooks
                  have yet to be called.
                items:
                  format: int64
                  type: integer
                type: array
              userRoutes:
                description: The traffic is shifted in the user's own routes, and
                  Serin writes none.
                type: boolean
              wait:
                description: Since when the Canary has been waiting for something
                  that has a deadline.
                properties:
                  overdue:
                    description: The deadline has passed, with nothing safer to do
                      than to say so and wait on.
                    type: boolean
                  since:
                    format: date-time
                    type: string
                required:
                - since
                type: object
              watch:
                description: The watch that follows a promotion, while it lasts.
                properties:
                  lookedAt:
                    description: When the stable revision's requests were last counted.
                    format: date-time
                    type: string
                  previous:
                    description: The revision that was stable then, and to which an
                      undo would return.
                    type: string
                  promotedAt:
                    description: When it ended.
                    format: date-time
                    type: string
                  releasedAt:
                    description: When the release began.
                    format: date-time
                    type: string
                  results:
                    description: For errorRate and latency. The counts under canary
                      are the stable revision's, and those under primary the previous
                      one's.
                    items:
                      description: ComparisonResult is one comparison's findings so
                        far.
                      properties:
                        atLeast:
                          description: 'With the verdict Worse: the canary''s share
                            is at least this many times the primary''s.'
                          type: number
                        canary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        endpoint:
                          description: 'With the verdict Worse: the endpoint at which
                            the canary is worse, if it is not in all.'
                          type: string
                        evidence:
                          description: The evidence against the canary, as a percentage
                            of what rolls it back.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        memory:
                          description: What the next look builds on.
                          properties:
                            bucket:
                              description: 'For latency: slowerThan as the histogram''s
                                le label spells it.'
                              type: string
                            bursts:
                              description: How bursty the primary has been.
                              properties:
                                recent:
                                  description: The latest of them.
                                  items:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  type: array
                                shapes:
                                  description: Their log-likelihood under each of
                                    a fixed list of degrees of burstiness.
                                  items:
                                    type: number
                                  type: array
                                windows:
                                  description: How many windows have been seen.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            cursor:
                              description: Where each side's next window begins.
                              properties:
                                canary:
                                  format: date-time
                                  type: string
                                fresh:
                                  description: |-
                                    The times are those of a start or a warm-up's end, and not of scrapes. The canary's next
                                    scrape may then hold earlier requests, even an earlier revision's.
                                  type: boolean
                                primary:
                                  format: date-time
                                  type: string
                              required:
                              - canary
                              - primary
                              type: object
                            excesses:
                              description: 'For cpu and memory: how many of the latest
                                windows in a row were beyond the tolerance.'
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            late:
                              description: The same for the ratios above the tolerated
                                one, if a regression began at some later window.
                              items:
                                type: number
                              type: array
                            ratios:
                              description: The log-likelihood of the counts so far,
                                under each of a fixed list of ratios between the sides.
                              items:
                                type: number
                              type: array
                            settings:
                              description: A digest of the settings that the rest
                                holds for. Under other settings the test begins again.
                              type: string
                            suspected:
                              description: How many endpoints have been given one.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            suspects:
                              description: 'For errorRate: the few endpoints that
                                have a test of their own.'
                              items:
                                description: SuspectEndpoint is the state of one endpoint's
                                  test.
                                properties:
                                  canary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  name:
                                    type: string
                                  number:
                                    description: Counts the suspects from 1. Later
                                      ones get a smaller part of the chance of a false
                                      alarm.
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  primary:
                                    description: Tally counts events on one side.
                                    properties:
                                      bad:
                                        description: How many of them failed, or were
                                          slow.
                                        format: int64
                                        type: integer
                                      total:
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  ratios:
                                    items:
                                      type: number
                                    type: array
                                required:
                                - canary
                                - name
                                - number
                                - primary
                                type: object
                              type: array
                            windows:
                              description: How many windows have been counted.
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          required:
                          - cursor
                          - settings
                          type: object
                        message:
                          description: 'The findings in words: "canary fails 0.71%
                            of requests, primary 0.10%: at least 3.2 times worse".'
                          type: string
                        name:
                          description: errorRate, latency, cpu, memory, or the name
                            of a custom comparison.
                          type: string
                        points:
                          description: The counts over time, oldest first, for charts.
                            Beyond 20, neighbours are merged.
                          items:
                            description: ComparisonPoint is what was counted since
                              the point before it.
                            properties:
                              canary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              evidence:
                                description: The evidence at that time, as a percentage
                                  of what rolls the canary back.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              primary:
                                description: Tally counts events on one side.
                                properties:
                                  bad:
                                    description: How many of them failed, or were
                                      slow.
                                    format: int64
                                    type: integer
                                  total:
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              time:
                                format: date-time
                                type: string
                            required:
                            - canary
                            - primary
                            - time
                            type: object
                          type: array
                        primary:
                          description: Tally counts events on one side.
                          properties:
                            bad:
                              description: How many of them failed, or were slow.
                              format: int64
                              type: integer
                            total:
                              format: int64
                              type: integer
                          required:
                          - bad
                          - total
                          type: object
                        slowerThan:
                          description: 'For latency: a request is bad if it takes
                            longer than this many milliseconds.'
                          type: number
                        unseenPercent:
                          description: 'With the verdict Undecided: a share of up
                            to about this percentage could have gone unseen.'
                          type: number
                        usage:
                          description: 'For cpu and memory: what was last measured.'
                          properties:
                            canary:
                              type: number
                            primary:
                              type: number
                            tolerated:
                              description: The most that the canary may use, at its
                                share of the load.
                              type: number
                          required:
                          - canary
                          - primary
                          type: object
                        verdict:
                          description: ComparisonVerdict is where one comparison stands.
                          type: string
                      required:
                      - canary
                      - memory
                      - message
                      - name
                      - primary
                      - verdict
                      type: object
                    type: array
                  series:
                    description: The series that they are counted from.
                    properties:
                      counter:
                        description: The family's counter of requests.
                        type: string
                      endpointLabel:
                        description: The label that names a request's route or method,
                          if there is one.
                        type: string
                      family:
                        description: The name of the family, such as opentelemetry.
                        type: string
                      native:
                        description: Prometheus has the histogram only as a native
                          one.
                        type: boolean
                      noBuckets:
                        description: The histogram has no buckets, so request-duration
                          is the mean.
                        type: boolean
                      pinned:
                        description: The choice has been borne out by requests, and
                          holds until the release ends.
                        type: boolean
                      probesPerHour:
                        description: How many probes each pod gets in an hour that
                          no label tells from real requests.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      renamed:
                        additionalProperties:
                          type: string
                        description: 'The labels that this Prometheus has under other
                          names: {kubernetes_pod_name: pod}.'
                        type: object
                      scrape:
                        additionalProperties:
                          type: string
                        description: 'The one scrape that is read, where Prometheus
                          scrapes the same pods more than once: {job: web}.'
                        type: object
                      scrapeSeconds:
                        description: The time between two scrapes.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      statusLabel:
                        description: The label that tells failure from success. Without
                          one, no success rate is measured.
                        type: string
                    type: object
                required:
                - lookedAt
                - previous
                - promotedAt
                - releasedAt
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
