# Faulty objects, for what the fixtures in testdata/want/manifests do not make the server say.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: a
  annotations: {volume.beta.kubernetes.io/mount-options: ro}
spec: {persistentVolumeReclaimPolicy: Recycle, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}
---
apiVersion: v1
kind: Pod
metadata:
  name: a
  namespace: A
  labels: {a: "-"}
spec:
  nodeSelector: {beta.kubernetes.io/os: linux}
  hostAliases: [{ip: "2001:DB8::0:1"}]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: node-role.kubernetes.io/master, operator: In, values: ["a b"]}]}}
  volumes:
    - {name: a, projected: {sources: [{}]}}
    - {name: b, configMap: {name: a, items: [{key: a, path: a}, {key: b, path: a}]}}
  containers:
    - {name: a, image: a, ports: [{name: web, containerPort: 1}], volumeMounts: [{name: a, mountPath: /a}]}
    - {name: b, image: a, ports: [{name: web, containerPort: 2}], resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: a}
template:
  spec:
    containers: [{image: a, ports: [{containerPort: 1, hostPort: 1}], resources: {claims: [{name: a}]}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec: {revisionHistoryLimit: -1, selector: {matchLabels: {a: b}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: a}
spec: {hard: {requests.cpu: 2, limits.cpu: 1}}
---
apiVersion: v1
kind: Secret
metadata: {name: a}
type: kubernetes.io/tls
stringData: {tls.crt: a, tls.key: a}
---
apiVersion: v1
kind: Secret
metadata: {name: a}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: a}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: a}
spec: {driver: GPU.example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: a.static.k8s.io}
webhooks:
  - name: a.example.com
    rules: [{apiGroups: [authentication.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [tokenreviews]}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: other.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Costly, plural: 1costlies}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            set: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}
            broken: {type: string, x-kubernetes-validations: [{rule: "self.a =="}, {rule: "other > 1"}]}
            list:
              type: array
              items: {type: string}
              x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a.contains(b)))"}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: untypeds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Untyped, plural: untypeds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            free: {x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "true"}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            one: {type: integer, oneOf: [{minimum: 1}, {minimum: 2}]}
            any: {type: integer, anyOf: [{maximum: 1}, {maximum: 2}]}
            not: {type: integer, not: {minimum: 1}}
            small: {type: integer, format: int32}
            day: {type: string, format: date}
            word: {type: string, minLength: 3}
            ruled: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: self.a > 0}]}
---
apiVersion: example.com/v1
kind: Thing
metadata: {name: a}
one: 3
any: 3
not: 3
small: 4000000000
day: today
word: a
---
apiVersion: example.com/v1
kind: Thing
metadata: {name: a}
ruled: {}
