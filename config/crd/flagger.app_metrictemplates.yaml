---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: metrictemplates.flagger.app
spec:
  group: flagger.app
  names:
    categories:
    - all
    kind: MetricTemplate
    listKind: MetricTemplateList
    plural: metrictemplates
    singular: metrictemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.provider.type
      name: Provider
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: MetricTemplate is a query that Canaries can share, and the service
          that answers it.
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
            description: The query and its provider.
            properties:
              provider:
                description: The service that answers the query.
                properties:
                  address:
                    description: |-
                      The service's base URL. datadog defaults to https://api.datadoghq.com, newrelic to its US region, and
                      externalmetrics to the cluster. cloudwatch and stackdriver use it only with credentials from the Secret, and keptn
                      never does.
                    type: string
                  headers:
                    additionalProperties:
                      items:
                        type: string
                      type: array
                    description: Headers for each request, each with a list of values.
                      For prometheus and http.
                    type: object
                  insecureSkipVerify:
                    description: Do not verify the server's certificate. For prometheus,
                      graphite, externalmetrics and http.
                    type: boolean
                  region:
                    description: The AWS region. For cloudwatch, and for prometheus
                      with AWS keys in the Secret.
                    type: string
                  secretRef:
                    description: The Secret with the credentials, in this template's
                      namespace.
                    properties:
                      name:
                        description: The object's name.
                        type: string
                    required:
                    - name
                    type: object
                  type:
                    description: The kind of service.
                    enum:
                    - prometheus
                    - influxdb
                    - datadog
                    - externalmetrics
                    - stackdriver
                    - cloudwatch
                    - newrelic
                    - graphite
                    - dynatrace
                    - keptn
                    - splunk
                    - http
                    type: string
                required:
                - type
                type: object
              query:
                description: |-
                  A Go template of a query that yields one number, in the provider's language.
                  It can have up to 64 KiB, before and after it is filled in.
                type: string
            required:
            - provider
            - query
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
