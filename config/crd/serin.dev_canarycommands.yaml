---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: canarycommands.serin.dev
spec:
  group: serin.dev
  names:
    kind: CanaryCommand
    listKind: CanaryCommandList
    plural: canarycommands
    singular: canarycommand
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.canary
      name: Canary
      type: string
    - jsonPath: .spec.action
      name: Action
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
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CanaryCommand is a person's order to a Canary, answered once. As a kind of its own, it can be
          granted to people who may not edit the Canary, and GitOps tools leave it alone.
          The last ten answered ones of each Canary are kept.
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
            description: The order. It cannot be changed.
            properties:
              action:
                description: |-
                  abort rolls back the release under way. retry releases a rolled-back revision again.
                  promote opens the gate that a release waits at, or else ends its step. promote-full waives all
                  that remains of the analysis. pause and resume stop and start its advance. undo puts an earlier
                  stable revision back.
                enum:
                - abort
                - retry
                - promote
                - promote-full
                - pause
                - resume
                - undo
                type: string
              by:
                description: |-
                  Who gives the order, in their own words. The proven name is in the API server's audit log or,
                  for an order from the shared dashboard, in the dashboard's log.
                maxLength: 253
                type: string
              canary:
                description: |-
                  The name of a Canary in this namespace.
                  kubectl's --field-selector can select by it.
                maxLength: 253
                minLength: 1
                type: string
              gate:
                description: For promote, the kind of gate that the release must be
                  at; empty for none. Unset, any will do.
                maxLength: 64
                type: string
              reason:
                description: Why the order was given, for those who read about it
                  later.
                maxLength: 256
                type: string
              release:
                description: The number of the release that the order is about. It
                  tells attempts at one revision apart.
                format: int64
                minimum: 0
                type: integer
              revision:
                description: |-
                  The revision that the order is about, from the Canary's status. It keeps a late order
                  from acting on a newer revision. For undo it is the stable one.
                maxLength: 253
                minLength: 1
                type: string
              step:
                description: For promote, the step that the release must be on.
                format: int32
                minimum: 0
                maximum: 2147483647
                type: integer
              to:
                description: For undo, the ID of the earlier stable revision to return
                  to.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - action
            - canary
            - revision
            type: object
            x-kubernetes-validations:
            - message: cannot be changed; create another CanaryCommand
              rule: self == oldSelf
            - fieldPath: .to
              message: must be set for undo, and for no other action
              rule: has(self.to) == (self.action == 'undo')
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
    selectableFields:
    - jsonPath: .spec.canary
    served: true
    storage: true
    subresources:
      status: {}
