package reference

// A row describes one field that names an object.
type row struct {
	from []Kind
	// at is the pattern of the field that holds the name.
	at string
	// to is the target's kind. If there are kinds, a "kind" beside the name chooses
	// among them, and to is only the default.
	to    Kind
	kinds []Kind
	// anyNamespace is set when a "namespace" may stand beside the name.
	anyNamespace bool
	// parts start beside the name.
	parts []partField
	use   Use
}

var (
	oneKey   = []partField{{Key, "key"}}
	itemKeys = []partField{{Key, "items[].key"}}
	onePort  = []partField{{PortNumber, "port"}}
)

// podRows start at a pod spec, in an object of any kind.
var podRows = []row{
	{at: "serviceAccountName", to: ServiceAccount},
	{at: "imagePullSecrets[].name", to: Secret, use: Pull},
	{at: "volumes[].configMap.name", to: ConfigMap, parts: itemKeys},
	{at: "volumes[].secret.secretName", to: Secret, parts: itemKeys},
	{at: "volumes[].projected.sources[].configMap.name", to: ConfigMap, parts: itemKeys},
	{at: "volumes[].projected.sources[].secret.name", to: Secret, parts: itemKeys},
	{at: "volumes[].persistentVolumeClaim.claimName", to: claim},
}

// containerRows start at a container.
var containerRows = []row{
	{at: "env[].valueFrom.configMapKeyRef.name", to: ConfigMap, parts: oneKey},
	{at: "env[].valueFrom.secretKeyRef.name", to: Secret, parts: oneKey},
	{at: "envFrom[].configMapRef.name", to: ConfigMap, use: Environment},
	{at: "envFrom[].secretRef.name", to: Secret, use: Environment},
}

var (
	ingressPort = []partField{{PortNumber, "port.number"}, {PortName, "port.name"}}
	webhooks    = kindsIn(admission, "ValidatingWebhookConfiguration MutatingWebhookConfiguration")
	traefik     = kindsIn("traefik.io", "IngressRoute IngressRouteTCP IngressRouteUDP")
)

var rows = []row{
	{from: []Kind{ServiceAccount}, at: "imagePullSecrets[].name", to: Secret, use: Pull},
	{from: []Kind{statefulSet}, at: "spec.serviceName", to: Service, use: Nominal},
	{from: bindings, at: "roleRef.name", kinds: roles},
	{from: bindings, at: "subjects[].name", kinds: []Kind{ServiceAccount}, anyNamespace: true, use: Subject},
	{from: webhooks, at: "webhooks[].clientConfig.service.name", to: Service, anyNamespace: true, parts: onePort},
	{from: kindsIn("apiregistration.k8s.io", "APIService"), at: "spec.service.name", to: Service, anyNamespace: true, parts: onePort},

	{from: kindsIn("autoscaling", "HorizontalPodAutoscaler"), at: "spec.scaleTargetRef.name", kinds: workloads},
	{from: kindsIn("autoscaling.k8s.io", "VerticalPodAutoscaler"), at: "spec.targetRef.name", kinds: workloads},
	{from: kindsIn("keda.sh", "ScaledObject"), at: "spec.scaleTargetRef.name", to: deployment, kinds: workloads},

	{from: []Kind{ingress}, at: "spec.defaultBackend.service.name", to: Service, parts: ingressPort},
	{from: []Kind{ingress}, at: "spec.rules[].http.paths[].backend.service.name", to: Service, parts: ingressPort},
	{from: []Kind{ingress}, at: "spec.tls[].secretName", to: Secret, use: TLS},
	{from: routes, at: "spec.rules[].backendRefs[].name", to: Service, kinds: []Kind{Service}, anyNamespace: true, parts: onePort},
	{from: routes, at: "spec.parentRefs[].name", to: gateway, kinds: []Kind{gateway}, anyNamespace: true, parts: []partField{{Listener, "sectionName"}, {ListenerPort, "port"}}},
	{from: []Kind{gateway}, at: "spec.listeners[].tls.certificateRefs[].name", to: Secret, kinds: []Kind{Secret}, anyNamespace: true, use: TLS},
	{from: traefik, at: "spec.routes[].services[].name", to: Service, kinds: []Kind{Service}, anyNamespace: true, parts: onePort},
	{from: kindsIn("route.openshift.io", "Route"), at: "spec.to.name", to: Service, kinds: []Kind{Service}},

	{from: []Kind{certificate}, at: "spec.issuerRef.name", to: issuer, kinds: issuers},
	{from: []Kind{issuer}, at: "spec.ca.secretName", to: Secret, use: TLS},
	{from: []Kind{externalSecret}, at: "spec.secretStoreRef.name", to: store, kinds: stores},

	{from: []Kind{Kustomization, helmChart}, at: "spec.sourceRef.name", kinds: sources, anyNamespace: true},
	{from: []Kind{Kustomization}, at: "spec.dependsOn[].name", to: Kustomization, anyNamespace: true, use: Dependency},
	{from: []Kind{Kustomization}, at: "spec.postBuild.substituteFrom[].name", kinds: data},
	{from: []Kind{HelmRelease}, at: "spec.chart.spec.sourceRef.name", kinds: sources, anyNamespace: true},
	{from: []Kind{HelmRelease}, at: "spec.chartRef.name", kinds: sources, anyNamespace: true},
	{from: []Kind{HelmRelease}, at: "spec.dependsOn[].name", to: HelmRelease, anyNamespace: true, use: Dependency},
	{from: []Kind{HelmRelease}, at: "spec.valuesFrom[].name", kinds: data},
	{from: kindsIn(fluxImage, "ImageUpdateAutomation"), at: "spec.sourceRef.name", kinds: sources, anyNamespace: true},
	{from: sources, at: "spec.secretRef.name", to: Secret},
	{from: kindsIn(fluxImage, "ImagePolicy"), at: "spec.imageRepositoryRef.name", to: Kind{fluxImage, "ImageRepository"}, anyNamespace: true},
	{from: kindsIn(fluxNotify, "Alert"), at: "spec.providerRef.name", to: Kind{fluxNotify, "Provider"}},
}

var rowsByKind = func() map[Kind][]row {
	byKind := map[Kind][]row{}
	for _, r := range rows {
		for _, kind := range r.from {
			byKind[kind] = append(byKind[kind], r)
		}
	}
	return byKind
}()
