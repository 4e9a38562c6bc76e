---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canaryoverrides.serin.dev
spec:
  group: serin.dev
  names:
    kind: CanaryOverride
    listKind: CanaryOverrideList
    plural: canaryoverrides
    singular: canaryoverride
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.canary
      name: Canary
      type: string
    - jsonPath: .spec.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.reason
      name: Reason
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CanaryOverride exempts one release from the freezes and windows of the CanaryPolicies, and lets promote skip
          their required checks. It is answered like a CanaryCommand, and is a kind of its own so that RBAC can grant it apart.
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
            description: The exemption. It cannot be changed.
            properties:
              by:
                description: Who asks, in their own words. The API server's audit
                  log has the proven name.
                maxLength: 253
                type: string
              canary:
                description: The name of a Canary in this namespace.
                maxLength: 253
                minLength: 1
                type: string
              reason:
                description: Why the release cannot wait. It is kept in the Canary's
                  history.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: is empty; say why the release cannot wait
                  rule: self.trim() != ''
              release:
                description: The number of its release.
                format: int64
                minimum: 0
                type: integer
              revision:
                description: The revision that is exempted, from the Canary's status.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - canary
            - reason
            - revision
            type: object
            x-kubernetes-validations:
            - message: cannot be changed; create another CanaryOverride
              rule: self == oldSelf
          status:
            description: The controller's answer.
            properties:
              answeredAt:
                description: When the controller answered.
                format: date-time
                type: string
              message:
                description: What was done, or why nothing was.
                type: string
              phase:
                description: Whether the order was obeyed. Unset until the controller
                  has answered.
                enum:
                - Obeyed
                - Refused
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
