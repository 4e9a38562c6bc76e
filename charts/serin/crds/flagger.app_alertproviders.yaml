---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: alertproviders.flagger.app
spec:
  group: flagger.app
  names:
    categories:
    - all
    kind: AlertProvider
    listKind: AlertProviderList
    plural: alertproviders
    singular: alertprovider
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: AlertProvider is a chat service that Canaries can send notices
          to.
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
            description: The service, and how to reach it.
            properties:
              address:
                description: The service's webhook URL. It excludes secretRef.
                type: string
              channel:
                description: |-
                  The channel to post in, for slack and rocket. Defaults to the webhook's own, or to general for chat.postMessage.
                  The webhook of a Slack app ignores it, and Rocket.Chat refuses the alert unless its webhook may override the
                  channel.
                type: string
              proxy:
                description: The http, https or socks5 URL of a proxy to go through.
                  Defaults to the controller's HTTPS_PROXY.
                type: string
              secretRef:
                description: |-
                  A Secret in this namespace with the URL under the key address. For slack, a key token is sent as a bearer token, as
                  chat.postMessage needs.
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
                - slack
                - msteams
                - discord
                - rocket
                - gchat
                type: string
              username:
                description: The name to post under, for slack, discord and rocket.
                  Defaults to flagger.
                type: string
            required:
            - type
            type: object
            x-kubernetes-validations:
            - message: needs exactly one of address and secretRef
              rule: has(self.address) != has(self.secretRef)
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
