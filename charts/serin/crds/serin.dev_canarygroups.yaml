---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canarygroups.serin.dev
spec:
  group: serin.dev
  names:
    kind: CanaryGroup
    listKind: CanaryGroupList
    plural: canarygroups
    singular: canarygroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: CanaryGroup releases several Canaries as one. It has no status,
          as each member's tells its own part.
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
            description: The members, and their order.
            properties:
              gatherFor:
                description: How long a pushed member waits for the pushes of those
                  that have none yet. Defaults to 30s.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: is not a duration; write one such as 30s or 2m
                  rule: self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')
              members:
                description: The Canaries that are released together. A Canary can
                  be in one group only.
                items:
                  description: Member is one Canary of a group.
                  properties:
                    after:
                      description: The members whose new revisions must serve all
                        traffic before this one's starts.
                      items:
                        maxLength: 253
                        type: string
                      maxItems: 20
                      type: array
                    name:
                      description: The name of the Canary.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 50
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - members
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
