---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canarypolicies.serin.dev
spec:
  group: serin.dev
  names:
    kind: CanaryPolicy
    listKind: CanaryPolicyList
    plural: canarypolicies
    singular: canarypolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: CanaryPolicy gives many Canaries their analysis, the checks that
          they must pass, and the times at which they may release.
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
            description: Which Canaries the policy selects, and what it asks of them.
            properties:
              defaults:
                description: What a Canary gets unless it says otherwise.
                properties:
                  analysis:
                    description: Each field of it is a default of its own, except
                      that a Canary which has any steps inherits none.
                    properties:
                      alerts:
                        description: Who is told about releases.
                        items:
                          description: Alert sends a Canary's notices to an AlertProvider.
                          properties:
                            name:
                              description: A name for people to tell alerts apart
                                by.
                              type: string
                            providerRef:
                              description: The AlertProvider that delivers the notices.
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
                        description: The percentage of the canary's pods that must
                          be available. Defaults to 100.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      comparison:
                        description: Judge the canary against the primary, besides
                          the checks.
                        properties:
                          cpu:
                            description: |-
                              Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
                              container_cpu_usage_seconds_total, by the labels namespace and pod.
                            properties:
                              floor:
                                description: 'A difference of up to this much never
                                  matters: millicores for cpu, MiB for memory. Defaults
                                  to 50.'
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
                                description: How long nothing is measured after the
                                  canary gains pods. Defaults to half an interval,
                                  up to 30s.
                                maxLength: 64
                                type: string
                                x-kubernetes-validations:
                                - message: is not a duration; write one such as 30s,
                                    or 0s for none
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
                                      description: The object's namespace. Defaults
                                        to the Canary's.
                                      type: string
                                  required:
                                  - name
                                  type: object
                                floorPercent:
                                  description: A difference of up to this many percentage
                                    points never matters. Defaults to 0.05, and to
                                    0.5 for latency.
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
                                  - message: is not a duration above 0; write one
                                      such as 5m
                                    rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                      && duration(self) > duration('0s')
                                name:
                                  description: What the bad events are called, such
                                    as declined-payments.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                templateVariables:
                                  additionalProperties:
                                    type: string
                                  description: Values that both queries can use as
                                    variables.
                                  type: object
                                toleratedRatio:
                                  description: How many times the primary's share
                                    the canary's may be. Defaults to 1.5.
                                  maximum: 100
                                  minimum: 1
                                  type: number
                                totalRef:
                                  description: The MetricTemplate that counts all
                                    events of the last interval, the bad ones included.
                                  properties:
                                    name:
                                      description: The object's name.
                                      type: string
                                    namespace:
                                      description: The object's namespace. Defaults
                                        to the Canary's.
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
                                  - message: is not a duration; write one such as
                                      30s, or 0s for none
                                    rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              required:
                              - badRef
                              - name
                              - totalRef
                              type: object
                            maxItems: 10
                            type: array
                          errorRate:
                            description: Compare the share of requests that fail.
                              {} needs no further setting.
                            properties:
                              floorPercent:
                                description: A difference of up to this many percentage
                                  points never matters. Defaults to 0.05, and to 0.5
                                  for latency.
                                maximum: 100
                                minimum: 0
                                type: number
                              toleratedRatio:
                                description: How many times the primary's share the
                                  canary's may be. Defaults to 1.5.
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
                                - message: is not a duration; write one such as 30s,
                                    or 0s for none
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
                            - message: is not a duration above 0; write one such as
                                5m
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                                && duration(self) > duration('0s')
                          latency:
                            description: |-
                              Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
                              histogram with buckets, which TCP lacks.
                            properties:
                              fastEnough:
                                description: A request that is quicker than this is
                                  never slow. Defaults to 10ms.
                                maxLength: 64
                                type: string
                                x-kubernetes-validations:
                                - message: is not a duration; write one such as 30s,
                                    or 0s for none
                                  rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                              floorPercent:
                                description: A difference of up to this many percentage
                                  points never matters. Defaults to 0.05, and to 0.5
                                  for latency.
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
                                description: How many times the primary's share the
                                  canary's may be. Defaults to 1.5.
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
                                - message: is not a duration; write one such as 30s,
                                    or 0s for none
                                  rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                            type: object
                          memory:
                            description: |-
                              Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
                              container_memory_working_set_bytes, by the labels namespace and pod.
                            properties:
                              floor:
                                description: 'A difference of up to this much never
                                  matters: millicores for cpu, MiB for memory. Defaults
                                  to 50.'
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
                                description: How long nothing is measured after the
                                  canary gains pods. Defaults to half an interval,
                                  up to 30s.
                                maxLength: 64
                                type: string
                                x-kubernetes-validations:
                                - message: is not a duration; write one such as 30s,
                                    or 0s for none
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
                            - message: is not a duration; write one such as 30m, or
                                0s for none
                              rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
                        type: object
                      interval:
                        description: How long each step lasts. Defaults to 1m, and
                          is raised to the controller's -min-analysis-interval.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: is not a duration; write one such as 30s, 1.5m
                            or 1h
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
                        - message: is not a duration; write one such as 1h, or 0s
                            for none
                          rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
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
                                description: StringMatch compares a text in one of
                                  three ways. With none set, the text only has to
                                  be present.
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
                        description: The checks of each step. All are measured in
                          each round, and all must pass for the release to advance.
                        items:
                          description: 'Metric is one check: a number to measure,
                            and its bounds.'
                          properties:
                            holdDeadline:
                              description: |-
                                How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
                                due, that default is at least two windows and five minutes.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration above 0; write one such
                                  as 5m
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
                              - message: is not a duration; write one such as 30s,
                                  1.5m or 1h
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
                              - message: is negative; use a number of requests, or
                                  remove it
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
                                  description: The object's namespace. Defaults to
                                    the Canary's.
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
                                  description: The highest value that passes. Left
                                    out, there is no upper bound.
                                  type: number
                                min:
                                  description: The lowest value that passes. Left
                                    out, there is no lower bound.
                                  type: number
                              type: object
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .holdDeadline
                            message: has no hold to limit; set onNoData or onError
                              to hold, or remove it
                            rule: '!has(self.holdDeadline) || has(self.onNoData) &&
                              self.onNoData == ''hold'' || has(self.onError) && self.onError
                              == ''hold'''
                        maxItems: 1000
                        type: array
                      mirror:
                        description: |-
                          Send the canary copies of live requests, and drop its answers, before it serves any.
                          It has no effect while match is set.
                        type: boolean
                      mirrorWeight:
                        description: The percentage of requests that mirror copies.
                          Defaults to all.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      primaryReadyThreshold:
                        description: The percentage of the primary's pods that must
                          be available. Defaults to 100.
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
                            description: The label that names a request's route or
                              method.
                            maxLength: 100
                            pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                            type: string
                          histogram:
                            description: The histogram of durations, without _bucket.
                            maxLength: 200
                            pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                            type: string
                          milliseconds:
                            description: The histogram counts in milliseconds, and
                              not in seconds.
                            type: boolean
                          statusLabel:
                            description: The counter's label that tells failure from
                              success.
                            maxLength: 100
                            pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                            type: string
                          success:
                            description: A regular expression for that label's whole
                              value in a request that went well. Defaults to HTTP's
                              codes below 500.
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
                            description: Have browsers keep the cookies apart for
                              each top-level site.
                            type: boolean
                          path:
                            description: The cookies' Path attribute.
                            type: string
                          primaryCookieName:
                            description: The name of a second cookie, which keeps
                              a client on the primary for one interval, unless the
                              weight is 100.
                            type: string
                          sameSite:
                            description: The cookies' SameSite attribute.
                            enum:
                            - Strict
                            - Lax
                            - None
                            type: string
                          secure:
                            description: Have browsers send the cookies over HTTPS
                              only.
                            type: boolean
                        required:
                        - cookieName
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .primaryCookieName
                          message: is the same as cookieName; give the two cookies
                            different names
                          rule: '!has(self.primaryCookieName) || self.primaryCookieName
                            != self.cookieName'
                      stepWeight:
                        description: The percentage of traffic that each step adds
                          to the canary.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      stepWeightPromotion:
                        description: The percentage that each step returns to the
                          primary after a promotion. Defaults to all at once.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      stepWeights:
                        description: The canary's percentage at each step, rising.
                          It takes the place of stepWeight and maxWeight.
                        items:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        maxItems: 1000
                        type: array
                      steps:
                        description: The steps of a release, in order. They take the
                          place of iterations, the weights, match and mirror.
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
                              description: How long the step lasts. Defaults to the
                                interval, which is also how often it is checked.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  1.5m or 1h
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                            match:
                              description: Only requests that meet one of these conditions
                                can reach the canary.
                              items:
                                description: AnalysisMatch selects the requests that
                                  meet all of its conditions.
                                properties:
                                  headers:
                                    additionalProperties:
                                      description: HeaderMatch compares a header's
                                        value in one of four ways.
                                      maxProperties: 1
                                      properties:
                                        exact:
                                          description: The value is exactly this.
                                          type: string
                                        prefix:
                                          description: The value begins with this.
                                          type: string
                                        regex:
                                          description: The whole value matches this
                                            RE2 expression.
                                          type: string
                                        suffix:
                                          description: The value ends with this.
                                          type: string
                                      type: object
                                    description: Conditions on headers, by name.
                                    type: object
                                  queryParams:
                                    additionalProperties:
                                      description: StringMatch compares a text in
                                        one of three ways. With none set, the text
                                        only has to be present.
                                      maxProperties: 1
                                      properties:
                                        exact:
                                          description: The text is exactly this.
                                          type: string
                                        prefix:
                                          description: The text begins with this.
                                          type: string
                                        regex:
                                          description: The whole text matches this
                                            RE2 expression.
                                          type: string
                                      type: object
                                    description: Conditions on query parameters, by
                                      name.
                                    type: object
                                  sourceLabels:
                                    additionalProperties:
                                      type: string
                                    description: Labels that the calling pod has.
                                      For Istio.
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
                            message: cannot share a step with weight or match; give
                              it a step of its own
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
                        description: HTTP calls and Jobs that gate, test or report
                          a release. Up to ten of them can have a job.
                        items:
                          description: Webhook is an HTTP POST made at some point
                            of a release, or a Job that is run there.
                          properties:
                            deadline:
                              description: |-
                                How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
                                The time starts again after a pause or a suspension.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  1.5m or 1h
                                rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')
                            disableTLS:
                              description: Do not verify the server's certificate.
                                The connection is still encrypted.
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
                              description: The name that status, events and alerts
                                show. It is not sent.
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
                              description: How long each attempt may take. Defaults
                                to 10s. For a job it covers all attempts, and defaults
                                to 10m.
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: is not a duration; write one such as 30s,
                                  1.5m or 1h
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
                  metricsServer:
                    description: The URL of the Prometheus that answers built-in metrics
                      and inline queries.
                    type: string
                  progressDeadlineSeconds:
                    description: How many seconds pods may stay unready before the
                      release is rolled back.
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    type: integer
                type: object
              freezes:
                description: The times at which they may not, whatever the windows
                  say.
                items:
                  description: Freeze is a stretch of time in which nothing is released.
                  properties:
                    end:
                      description: When it ends.
                      format: date-time
                      type: string
                    reason:
                      description: Why, for the status of each Canary that it holds.
                      maxLength: 256
                      type: string
                    start:
                      description: When it begins, as in "2026-12-20T00:00:00Z".
                      format: date-time
                      type: string
                  required:
                  - end
                  - start
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .end
                    message: is not after start; correct one of the two
                    rule: self.end > self.start
                maxItems: 200
                type: array
              namespaceSelector:
                description: Selects Canaries by the labels of their namespace. By
                  default, those of every namespace.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              priority:
                description: Where several policies have a default for one field,
                  the highest priority wins, and then the first name.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              required:
                description: What a Canary gets whatever it says.
                properties:
                  maxThreshold:
                    description: The most failed rounds of checks that a Canary's
                      threshold may allow.
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    type: integer
                  metrics:
                    description: Checks that run beside the Canary's own. A templateRef
                      must name its namespace.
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
                    maxItems: 100
                    type: array
                  webhooks:
                    description: Hooks that are called beside the Canary's own.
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
                    maxItems: 100
                    type: array
                type: object
              selector:
                description: Selects Canaries by their own labels, which their authors
                  can change. By default, all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              windows:
                description: The times at which releases may start, advance and be
                  promoted. By default, all.
                items:
                  description: Window is a time of day, on some days of each week.
                  properties:
                    days:
                      description: The days on which the window opens. By default,
                        every day.
                      items:
                        description: Weekday is a day of the week.
                        enum:
                        - Mon
                        - Tue
                        - Wed
                        - Thu
                        - Fri
                        - Sat
                        - Sun
                        type: string
                      maxItems: 7
                      type: array
                    from:
                      description: When it opens, by the clock on the wall, as in
                        "09:00".
                      maxLength: 5
                      type: string
                      x-kubernetes-validations:
                      - message: is not a time of day; write one such as 09:00
                        rule: self.matches('^([01][0-9]|2[0-3]):[0-5][0-9]$')
                    timeZone:
                      description: A name from the IANA database, such as Europe/Berlin.
                        Defaults to UTC.
                      maxLength: 64
                      type: string
                    to:
                      description: When it closes, up to "24:00". A time before from
                        is on the next day.
                      maxLength: 5
                      type: string
                      x-kubernetes-validations:
                      - message: is not a time of day; write one such as 16:00
                        rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                  required:
                  - from
                  - to
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .to
                    message: is the same as from; for a whole day, write 00:00 and
                      24:00
                    rule: self.from != self.to
                maxItems: 50
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
